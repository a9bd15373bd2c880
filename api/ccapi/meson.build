ccapi_include = include_directories('include')
ccapi_headers = files(
  'include/common.h',
  'include/dataset.h',
  'include/layer.h',
  'include/ml-api-common.h',
  'include/model.h',
  'include/nntrainer-api-common.h',
  'include/optimizer.h',
  'include/tensor_api.h',
  'include/tensor_dim.h',
)
ccapi_sources = files(
  'src/blueprint.cpp',
  'src/dataset.cpp',
  'src/files.cpp',
  'src/inference.cpp',
  'src/layer.cpp',
  'src/layer_types.cpp',
  'src/lent_weights.cpp',
  'src/model.cpp',
  'src/network.cpp',
  'src/optimizer.cpp',
  'src/reference_layers.cpp',
  'src/summary.cpp',
  'src/tensor_dim.cpp',
  'src/training.cpp',
)
