layer_tests += files('rearranging_test.cpp', 'routing_test.cpp')
