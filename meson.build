project(
  'nntrainer', 'c', 'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c99', 'cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2',
  ],
)

cpp = meson.get_compiler('cpp')
root_include = include_directories('.')

# Option structs are filled by designated initialisers that leave the rest at their defaults.
add_project_arguments('-Wno-missing-field-initializers', language: 'cpp')

# Unoptimised kernels are of no use to a program that is being debugged, and their units would
# share inline functions that not every CPU can run.
is_in_debug_parent = meson.is_subproject() and get_option('optimization') in ['0', 'g']
optimized = is_in_debug_parent ? ['optimization=2'] : []

is_libcxx = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') != ''
fmt_dep = dependency('fmt')
# A distribution's libfmt is built for its usual C++ library.
fmt_use = '''#include <fmt/core.h>
int main() { return fmt::format("{}", 1).empty(); }'''
if is_libcxx and not cpp.links(fmt_use, dependencies: fmt_dep, name: 'libfmt with libc++')
  fmt_dep = declare_dependency(
    compile_args: '-DFMT_HEADER_ONLY',
    dependencies: fmt_dep.partial_dependency(compile_args: true, includes: true),
  )
endif

subdir('nntrainer')
if get_option('kernels_only')
  subdir('test')
  subdir_done()
endif
subdir('api')
summary(has + {'onnx': has_onnx}, section: 'Parts of the library', bool_yn: true)
if meson.is_subproject()
  subdir_done()
endif
subdir('Applications')
subdir('api/python')
if get_option('benchmarks').allowed()
  subdir('benchmarks')
endif
subdir('test')

if has_command
  # build/nntr is shorter to type than build/Applications/nntr/nntr.
  custom_target(
    'nntr_link',
    input: nntr_command,
    output: 'nntr',
    command: ['ln', '-sf', '@INPUT@', '@OUTPUT@'],
    build_by_default: true,
  )
endif
