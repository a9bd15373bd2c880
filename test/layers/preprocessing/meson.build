layer_tests += files('preprocessing_test.cpp')
