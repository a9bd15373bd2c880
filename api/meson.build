api_include = include_directories('include')

nntr_dep = declare_dependency(include_directories: api_include)
