engine_sources += files(
  'pooling.cpp',
  'registry.cpp',
  'upsample.cpp',
)
