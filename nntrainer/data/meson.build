engine_sources += files(
  'array_dataset.cpp',
  'batch_loader.cpp',
  'dat_dataset.cpp',
  'dataset.cpp',
  'generated_dataset.cpp',
  'image_fitting.cpp',
  'labels.cpp',
  'memory_dataset.cpp',
  'stored_array.cpp',
  'text_windows.cpp',
)
if has['csv']
  engine_sources += files(
    'csv_arrays.cpp',
    'csv_columns.cpp',
    'csv_layout.cpp',
    'csv_names.cpp',
    'csv_number.cpp',
    'csv_rows.cpp',
    'csv_table.cpp',
  )
endif
engine_sources += has['csv'] or has['images'] ? files('class_names.cpp') : []
engine_sources += has['gzip'] ? files('unzip.cpp') : []
engine_sources += has['images'] ? files('image_file.cpp', 'images.cpp') : []
engine_sources += has['llm'] ? files('token_rows.cpp') : []
