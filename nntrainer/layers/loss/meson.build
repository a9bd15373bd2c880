engine_sources += files(
  'constant_derivative.cpp',
  'losses.cpp',
  'registry.cpp',
  'unembedding_loss.cpp',
)
