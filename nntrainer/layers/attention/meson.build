engine_sources += files(
  'attention.cpp',
  'mol_attention.cpp',
  'multi_head_attention.cpp',
  'positional_encoding.cpp',
  'registry.cpp',
)
