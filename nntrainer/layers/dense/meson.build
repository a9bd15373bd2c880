engine_sources += files(
  'fully_connected.cpp',
  'registry.cpp',
)
