engine_sources += files(
  'input.cpp',
  'registry.cpp',
)
