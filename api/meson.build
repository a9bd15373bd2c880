api_include = include_directories('include')
api_headers = files(
  'include/nntr/data.h',
  'include/nntr/description.h',
  'include/nntr/extension.h',
  'include/nntr/language.h',
  'include/nntr/model.h',
  'include/nntr/reports.h',
  'include/nntr/tokenizer.h',
)
api_sources = files(
  'src/description.cpp',
  'src/model.cpp',
  'src/own_layers.cpp',
  'src/own_optimizers.cpp',
  'src/saving.cpp',
  'src/state.cpp',
  'src/summary.cpp',
  'src/weights.cpp',
)
if has['llm']
  api_sources += files('src/finetune.cpp', 'src/language.cpp', 'src/tokenizer.cpp')
else
  api_sources += files('src/llm_absent.cpp')
endif
subdir('ccapi')
subdir('capi')
adapter_deps = [fmt_dep, declare_dependency(include_directories: root_include)]

# The functions, type information and virtual tables of a namespace, given as the linker spells it.
# A pattern of plain names would also match the standard templates that return one of our types.
namespace_symbols = '_ZN@0@*; _ZNK@0@*; _ZT[ISV]N@0@*;'

# Each entry is installed as a shared and a static library, with its headers, a pkg-config file and
# a CMake target. Within the project it is `<name>_dep`, or `<name>_static_dep`.
libraries = {
  'nntr': {
    'library': 'nntrainer',
    'soversion': '0',
    'package': 'nntrainer',
    'description': 'Trains and runs neural networks on the device',
    'sources': api_sources,
    'headers': api_headers,
    'include': api_include,
    'header_folder': 'nntr',
    'exports': namespace_symbols.format('4nntr'),
    'standard': 'cxx_std_20', # that its headers need, as CMake names it
    'requires': [], # earlier entries
    'dependencies': [engine_dep], # that its headers do not show
  },
  'ccapi': {
    'library': 'ccapi-nntrainer',
    'soversion': '0',
    'package': 'ccapi-ml-training',
    'description': 'The C++ API of nntrainer, ml::train',
    'sources': ccapi_sources,
    'headers': ccapi_headers,
    'include': ccapi_include,
    'header_folder': 'nntrainer',
    'exports': namespace_symbols.format('2ml5train'),
    'standard': 'cxx_std_17',
    'requires': ['nntr'],
    'dependencies': adapter_deps,
  },
  'capi': {
    'library': 'capi-nntrainer',
    'soversion': '0',
    'package': 'capi-ml-training',
    'description': 'The C API of nntrainer, ml_train_*',
    'sources': capi_sources,
    'headers': capi_headers,
    'include': capi_include,
    'header_folder': 'nntrainer',
    'exports': 'ml_train_*; ml_tensors_*;',
    'standard': 'c_std_99',
    'requires': ['ccapi', 'nntr'],
    'dependencies': adapter_deps,
  },
}
subdir('packaging')
