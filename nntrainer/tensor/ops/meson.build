engine_sources += files(
  'activation.cpp',
  'attention.cpp',
  'elementwise.cpp',
  'loss.cpp',
  'normalize_columns.cpp',
  'normalize_rows.cpp',
  'optimizer.cpp',
  'packed_matrix.cpp',
  'packed_matmul.cpp',
  'pooling.cpp',
  'quantize.cpp',
  'reduce.cpp',
  'reused_matrix.cpp',
  'walk.cpp',
)
engine_sources += files('matmul.cpp', 'matmul_blocks.cpp')
