engine_sources += files(
  'addition.cpp',
  'registry.cpp',
)
