layer_tests += files('attention_layers_test.cpp', 'mol_attention_test.cpp')
