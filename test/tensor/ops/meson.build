test_programs += {'products': files('matmul_test.cpp')}
test_programs += {'attention': files('attention_test.cpp')}
