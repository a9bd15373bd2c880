layer_tests += files('embedding_test.cpp', 'fully_connected_test.cpp')
