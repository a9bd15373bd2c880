engine_sources += files(
  'grouped_query_attention.cpp',
  'position_embedding.cpp',
  'registry.cpp',
  'rotary.cpp',
  'rotary_frequencies.cpp',
)
