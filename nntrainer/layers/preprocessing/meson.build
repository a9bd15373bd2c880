engine_sources += files(
  'centroid_knn.cpp',
  'flip.cpp',
  'input.cpp',
  'l2norm.cpp',
  'registry.cpp',
  'translate.cpp',
)
