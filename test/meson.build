tests = get_option('tests')
if not get_option('kernels_only')
  tests = tests.require(
    has_command and get_option('examples').allowed() and
    has['gzip'] and has['images'] and has['llm'],
    error_message: 'they need the command, the examples and the whole library',
  )
endif
gtest_dep = dependency('gtest', main: true, required: tests)
gmock_dep = dependency('gmock', required: tests)
if not gtest_dep.found() or not gmock_dep.found()
  subdir_done()
endif

# Tests spend their time in the library, so optimising them would only slow the build.
test_options = ['optimization=0']

# Each folder adds `name: sources`, which becomes the program build/test/test_<name>.
test_programs = {}
test_deps = [engine_dep, gtest_dep, gmock_dep]

subdir('support')
subdir('tensor')

# The programs so far are parts of test_kernels. Each can be built alone, to work on a few kernels.
kernel_test_sources = []
kernel_test_objects = []
foreach name, sources : test_programs
  part = executable(
    'test_' + name, sources,
    dependencies: test_deps, override_options: test_options, build_by_default: false,
  )
  foreach source : sources
    if source not in kernel_test_sources
      kernel_test_sources += source
      kernel_test_objects += part.extract_objects(source)
    endif
  endforeach
endforeach
test_programs = {}
subdir('kernels')

if get_option('kernels_only')
  subdir_done()
endif

# Each folder may add `name: {file, env, depends}`, and as `options` further keywords of `test`.
pytest_suites = {}

subdir('base')
subdir('layers')
subdir('optimizers')
subdir('graph')
subdir('formats')
subdir('data')
subdir('text')
subdir('models')
subdir('api')
subdir('command')
subdir('packaging')
subdir('python')
subdir('examples')
subdir('fuzz')
subdir('threads')
test_programs += {'limits': files('limits_test.cpp'), 'structure': files('structure_test.cpp')}

run_pytest = find_program('command/run_pytest')
foreach name, suite : pytest_suites
  test(
    name,
    run_pytest,
    args: [suite['file'], '--junit-xml=@0@.xml'.format(name)],
    env: suite['env'] + {'NNTR_VENV': meson.project_build_root() / 'venv'},
    depends: suite['depends'],
    kwargs: {'timeout': 600} + suite.get('options', {}),
  )
endforeach

foreach name, sources : test_programs
  test(
    name,
    executable('test_' + name, sources, dependencies: test_deps, override_options: test_options),
    protocol: 'gtest',
    timeout: 600,
  )
endforeach
