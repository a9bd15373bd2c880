engine_sources += files(
  'convolution_layer.cpp',
  'convolutions.cpp',
  'registry.cpp',
)
