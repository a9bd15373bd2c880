layer_tests += files('normalization_test.cpp')
