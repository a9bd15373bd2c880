capi_include = include_directories('include')
capi_headers = files('include/nnstreamer.h', 'include/nntrainer.h')
capi_sources = files(
  'src/calls.cpp',
  'src/dataset.cpp',
  'src/handles.cpp',
  'src/language.cpp',
  'src/model.cpp',
  'src/parts.cpp',
  'src/tensors.cpp',
  'src/values.cpp',
)
