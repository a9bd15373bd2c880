test_programs += {
  'products': files('convolution_test.cpp', 'matmul_test.cpp', 'mixed_precision_test.cpp'),
  'sequence_ops': files('attention_test.cpp', 'reused_matrix_test.cpp'),
  'vector_ops': files(
    'blas_test.cpp',
    'normalize_test.cpp',
    'optimizer_test.cpp',
    'pooling_test.cpp',
    'strided_test.cpp',
  ),
}
