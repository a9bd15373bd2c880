engine_sources += files(
  'convolution_layer.cpp',
  'convolutions.cpp',
  'filter_adapter.cpp',
  'registry.cpp',
)
