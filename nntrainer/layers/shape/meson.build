engine_sources += files(
  'identity.cpp',
  'registry.cpp',
  'reshape.cpp',
)
