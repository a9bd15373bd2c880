api_include = include_directories('include')

nntr_lib = static_library(
  'nntr',
  files(
    'src/finetune.cpp',
    'src/language.cpp',
    'src/model.cpp',
    'src/saving.cpp',
    'src/state.cpp',
    'src/summary.cpp',
    'src/tokenizer.cpp',
  ),
  cpp_args: '-DNNTR_VERSION="@0@"'.format(meson.project_version()),
  include_directories: api_include,
  dependencies: engine_dep,
)
nntr_dep = declare_dependency(link_with: nntr_lib, include_directories: api_include)
