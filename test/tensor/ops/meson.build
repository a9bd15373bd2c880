test_programs += {'products': files('matmul_test.cpp')}
