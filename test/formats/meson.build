test_programs += {'quantized': test_programs['quantized'] + files('interleaved_blocks_test.cpp')}
