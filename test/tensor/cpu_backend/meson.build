test_programs += {
  'vector_kernels': files('activation_test.cpp', 'elementwise_test.cpp', 'loss_test.cpp'),
}
test_programs += {'backends': files('backends_test.cpp')}
