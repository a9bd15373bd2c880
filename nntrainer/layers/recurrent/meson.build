engine_sources += files(
  'cell.cpp',
  'cell_layers.cpp',
  'recurrence.cpp',
  'registry.cpp',
  'sequence_layers.cpp',
)
