engine_sources += files(
  'gguf_reader.cpp',
  'gguf_types.cpp',
  'gguf_writer.cpp',
  'ini.cpp',
  'ini_loader.cpp',
  'ini_settings.cpp',
  'ini_syntax.cpp',
  'interleaved_blocks.cpp',
  'npy.cpp',
  'number_type.cpp',
  'tensor_file.cpp',
)
engine_sources += has['safetensors'] ? files('safetensors.cpp') : []
# iniparser 4.1 has no pkg-config file.
engine_deps += cpp.find_library('iniparser', has_headers: 'iniparser/iniparser.h')

engine_sources += files('bin_tensor.cpp', 'nntrainer_bin.cpp')
subdir('onnx')
