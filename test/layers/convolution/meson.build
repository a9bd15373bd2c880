layer_tests += files('convolutions_test.cpp')
