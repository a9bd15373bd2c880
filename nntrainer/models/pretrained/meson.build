engine_sources += files(
  'architectures.cpp',
  'causal_lm.cpp',
  'config_json.cpp',
  'file_tensors.cpp',
  'folder.cpp',
  'gguf_export.cpp',
  'gguf_hyperparameters.cpp',
  'gguf_import.cpp',
  'hugging_face.cpp',
  'hyperparameters.cpp',
  'json_object.cpp',
  'pretrained.cpp',
)
