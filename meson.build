project(
  'nntrainer', 'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
root_include = include_directories('.')

# Option structs are filled by designated initialisers that leave the rest at their defaults.
add_project_arguments('-Wno-missing-field-initializers', language: 'cpp')

fmt_dep = dependency('fmt')

subdir('nntrainer')
if get_option('kernels_only')
  subdir('test')
  subdir_done()
endif
subdir('api')
subdir('Applications')
subdir('api/python')
subdir('benchmarks')
subdir('test')

# build/nntr is shorter to type than build/Applications/nntr/nntr.
custom_target(
  'nntr_link',
  input: nntr_command,
  output: 'nntr',
  command: ['ln', '-sf', '@INPUT@', '@OUTPUT@'],
  build_by_default: true,
)
