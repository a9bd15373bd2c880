layer_tests += files('language_test.cpp')
