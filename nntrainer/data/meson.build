engine_sources += files(
  'array_dataset.cpp',
  'batch_loader.cpp',
  'csv_arrays.cpp',
  'csv_layout.cpp',
  'csv_number.cpp',
  'csv_rows.cpp',
  'csv_table.cpp',
  'dat_dataset.cpp',
  'dataset.cpp',
  'generated_dataset.cpp',
  'image_fitting.cpp',
  'images.cpp',
  'labels.cpp',
  'memory_dataset.cpp',
  'stored_array.cpp',
  'text_windows.cpp',
  'token_rows.cpp',
  'unzip.cpp',
)
engine_deps += [
  # libcsv has no pkg-config file.
  cpp.find_library('csv', has_headers: 'csv.h'),
  dependency('libutf8proc'),
  dependency('stb', include_type: 'system'),
  dependency('zlib'),
]
