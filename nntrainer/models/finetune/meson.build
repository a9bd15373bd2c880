engine_sources += files(
  'adapter.cpp',
  'adapter_files.cpp',
  'finetune.cpp',
  'packed_samples.cpp',
  'text_samples.cpp',
  'training_description.cpp',
)
