test_support_sources = files('files.cpp', 'numbers.cpp')
if not get_option('kernels_only')
  test_support_sources += files('layer_harness.cpp', 'models.cpp')
endif

test_support = static_library(
  'test_support', test_support_sources,
  cpp_args: '-DNNTR_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  dependencies: test_deps,
)
test_deps += declare_dependency(link_with: test_support)
