test_programs += {
  'formats': files(
    '../tensor/quantized_support.cpp',
    'gguf_test.cpp',
    'ini_backbone_test.cpp',
    'ini_test.cpp',
    'interleaved_blocks_test.cpp',
    'safetensors_test.cpp',
  ),
}
