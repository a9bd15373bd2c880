engine_sources += files(
  'embedding.cpp',
  'fully_connected.cpp',
  'registry.cpp',
  'unembedding.cpp',
  'weight_product.cpp',
)
