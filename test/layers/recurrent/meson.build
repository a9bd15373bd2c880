layer_tests += files('recurrent_test.cpp')
