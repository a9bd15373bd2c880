test(
  'api',
  executable(
    'test_api', 'adapter_test.cpp', 'embedding_test.cpp', 'extension_test.cpp', 'transfer_test.cpp',
    'export_test.cpp',
    dependencies: [test_deps, nntr_static_dep], override_options: test_options,
  ),
  protocol: 'gtest',
)

# Through the shared libraries, as a program has them.
test(
  'nntrainer_apis',
  executable(
    'test_nntrainer_apis',
    'capi_test.cpp', 'capi_errors_test.cpp', 'ccapi_test.cpp', 'reference_layers_test.cpp',
    'tensor_dim_test.cpp',
    dependencies: [test_deps, capi_dep], override_options: test_options,
  ),
  protocol: 'gtest',
)
