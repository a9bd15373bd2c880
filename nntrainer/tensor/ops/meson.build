engine_sources += files(
  'activation.cpp',
  'elementwise.cpp',
  'optimizer.cpp',
  'reduce.cpp',
  'walk.cpp',
)
