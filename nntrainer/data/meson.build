engine_sources += files(
  'array_dataset.cpp',
  'batch_loader.cpp',
  'dat_dataset.cpp',
  'dataset.cpp',
  'images.cpp',
  'labels.cpp',
  'memory_dataset.cpp',
  'stored_array.cpp',
  'unzip.cpp',
)
engine_deps += [dependency('zlib'), dependency('stb', include_type: 'system')]
