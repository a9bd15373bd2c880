test_programs += {
  'models': files(
    'budget_test.cpp',
    'decoder_test.cpp',
    'mixed_precision_test.cpp',
    'model_files_test.cpp',
    'quantization_test.cpp',
    'quantized_bin_test.cpp',
    'resume_test.cpp',
    'settings_test.cpp',
    'streaming_test.cpp',
    'trainer_test.cpp',
  ),
  'pretrained': files('pretrained/settings_test.cpp', 'pretrained/weights_test.cpp'),
  # It replaces malloc, so it is a program of its own.
  'allocation': files('allocation_test.cpp'),
}
