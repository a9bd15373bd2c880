test_programs += {'quantized': test_programs['quantized'] + files('interleaved_blocks_test.cpp')}
test_programs += {
  'formats': files('gguf_test.cpp', 'ini_backbone_test.cpp', 'ini_test.cpp', 'safetensors_test.cpp'),
}
