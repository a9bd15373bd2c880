engine_sources += files(
  'registry.cpp',
)
