# Builds and installs the table of `libraries`.
pkgconfig = import('pkgconfig')

# What a static link needs. A C compiler does not add the C++ library by itself.
private_libraries = [engine_deps, is_libcxx ? '-lc++' : '-lstdc++', '-lm']

# With this run path, what is installed finds the shared libraries under any prefix.
bin_to_lib = '$ORIGIN'
foreach _ : get_option('bindir').split('/')
  bin_to_lib = bin_to_lib / '..'
endforeach
is_system_prefix = get_option('prefix') == '/usr'
program_rpath = is_system_prefix ? '' : bin_to_lib / get_option('libdir')

cmake_targets = []
installed_libraries = []
foreach name, entry : libraries
  required = {'shared': [], 'static': [], 'packages': []}
  foreach other : entry['requires']
    required += {
      'shared': required['shared'] + get_variable(other + '_dep'),
      'static': required['static'] + get_variable(other + '_static_dep'),
      'packages': required['packages'] + libraries[other]['package'],
    }
  endforeach

  # Meson copies the engine, which is not installed, into an archive that is.
  static = static_library(
    entry['library'], entry['sources'],
    cpp_args: [
      '-fvisibility-inlines-hidden',
      '-DNNTR_VERSION="@0@"'.format(meson.project_version()),
    ],
    include_directories: entry['include'],
    dependencies: [required['static'], entry['dependencies']],
    install: true,
  )
  exports = configure_file(
    input: 'exports.map.in',
    output: name + '.map',
    configuration: {'SYMBOLS': entry['exports'], 'VERSION': name.to_upper() + '_' + entry['soversion']},
  )
  shared = shared_library(
    entry['library'],
    objects: static.extract_all_objects(recursive: false),
    # libnntrainer.so does not export nntrainer/base, so the others link what they use of it.
    dependencies: [required['shared'], entry['dependencies'], engine_dep],
    link_args: '-Wl,--version-script=' + meson.current_build_dir() / name + '.map',
    link_depends: exports,
    soversion: entry['soversion'],
    install: true,
    install_rpath: is_system_prefix ? '' : '$ORIGIN',
  )
  installed_libraries += [shared, static]
  install_headers(entry['headers'], subdir: entry['header_folder'])

  shared_dep = declare_dependency(
    link_with: shared, include_directories: entry['include'], dependencies: required['shared'],
  )
  static_dep = declare_dependency(
    link_with: static, include_directories: entry['include'], dependencies: required['static'],
  )
  set_variable(name + '_dep', shared_dep)
  set_variable(name + '_static_dep', static_dep)
  # A parent project that asks for neither kind gets the first.
  foreach is_static : get_option('default_library') == 'static' ? [true, false] : [false, true]
    meson.override_dependency(entry['package'], is_static ? static_dep : shared_dep, static: is_static)
  endforeach

  pkgconfig.generate(
    shared,
    name: entry['package'],
    filebase: entry['package'],
    description: entry['description'],
    subdirs: ['.', 'nntrainer'],
    requires: required['packages'],
    libraries_private: entry['requires'] == [] ? private_libraries : entry['dependencies'],
  )
  cmake_targets += '_nntrainer_import(@0@ @1@ @2@ @3@ @4@)'.format(
    entry['package'], entry['library'], entry['soversion'], entry['standard'],
    ' '.join(required['packages']),
  )
endforeach

foreach file : ['nntrainer-config.cmake', 'nntrainer-config-version.cmake']
  configure_file(
    input: file + '.in',
    output: file,
    configuration: {
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'POINTER_SIZE': cpp.sizeof('void *'),
      'TARGETS': '\n'.join(cmake_targets),
      'VERSION': meson.project_version(),
    },
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake' / 'nntrainer',
    install_tag: 'devel',
  )
endforeach
