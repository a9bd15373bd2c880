engine_sources += files(
  'addition.cpp',
  'binary.cpp',
  'matmul.cpp',
  'registry.cpp',
  'unary.cpp',
  'weight.cpp',
  'where.cpp',
)
