layer_tests += files('arithmetic_test.cpp')
