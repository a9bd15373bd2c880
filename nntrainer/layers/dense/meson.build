engine_sources += files(
  'embedding.cpp',
  'fully_connected.cpp',
  'mixture_of_experts.cpp',
  'registry.cpp',
  'unembedding.cpp',
  'weight_product.cpp',
)
