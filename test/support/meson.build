test_support = static_library(
  'test_support',
  files(
    'files.cpp',
    'layer_harness.cpp',
    'models.cpp',
    'numbers.cpp',
  ),
  cpp_args: '-DNNTR_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  dependencies: test_deps,
)
test_deps += declare_dependency(link_with: test_support)
