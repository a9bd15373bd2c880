engine_sources += files(
  'activation.cpp',
  'attention.cpp',
  'elementwise.cpp',
  'optimizer.cpp',
  'pooling.cpp',
  'quantize.cpp',
  'reduce.cpp',
  'walk.cpp',
)
engine_sources += files('matmul.cpp', 'matmul_blocks.cpp')
