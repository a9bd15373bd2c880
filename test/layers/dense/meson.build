layer_tests += files('embedding_test.cpp', 'fully_connected_test.cpp', 'mixture_of_experts_test.cpp')
