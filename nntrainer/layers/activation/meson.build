engine_sources += files(
  'activation.cpp',
  'dropout.cpp',
  'gated.cpp',
  'registry.cpp',
)
