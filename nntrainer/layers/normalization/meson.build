engine_sources += files(
  'column_norms.cpp',
  'registry.cpp',
  'row_norms.cpp',
)
