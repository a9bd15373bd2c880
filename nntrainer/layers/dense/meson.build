engine_sources += files(
  'embedding.cpp',
  'expert_routing.cpp',
  'fully_connected.cpp',
  'mixture_of_experts.cpp',
  'registry.cpp',
  'unembedding.cpp',
  'weight_product.cpp',
)
