test(
  'api',
  executable(
    'test_api', 'adapter_test.cpp', 'embedding_test.cpp', 'extension_test.cpp',
    dependencies: [test_deps, nntr_static_dep], override_options: test_options,
  ),
  protocol: 'gtest',
)
