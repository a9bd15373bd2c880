engine_sources += files(
  'attention.cpp',
  'dense.cpp',
  'elementwise.cpp',
  'graph_writer.cpp',
  'layer_export.cpp',
  'model.cpp',
  'norms.cpp',
  'positions.cpp',
  'recurrent.cpp',
  'shapes.cpp',
  'windows.cpp',
)
