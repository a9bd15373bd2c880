layer_tests += files('activation_test.cpp')
