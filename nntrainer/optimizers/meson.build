engine_sources += files(
  'adam.cpp',
  'optimizer.cpp',
  'schedule.cpp',
  'sgd.cpp',
)
