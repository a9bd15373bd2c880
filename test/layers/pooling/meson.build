layer_tests += files('pooling_test.cpp')
