layer_tests += files('loss_test.cpp')
