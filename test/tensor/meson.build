subdir('cpu_backend')
subdir('ops')

test_programs += {
  'quantized': files(
    'cpu_backend/half_test.cpp',
    'ops/quantize_test.cpp',
    'quantized_support.cpp',
  ),
}
