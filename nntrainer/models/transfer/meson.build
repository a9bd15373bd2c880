engine_sources += files(
  'backbone.cpp',
  'feature_cache.cpp',
  'frozen_front.cpp',
  'onnx_files.cpp',
  'splicing.cpp',
)
