benchmark_dep = declare_dependency(
  link_with: static_library('machine_limits', 'machine_limits.cpp', dependencies: engine_dep),
  dependencies: engine_dep,
)

executable('attention', 'attention.cpp', dependencies: benchmark_dep)
executable('building', 'building.cpp', dependencies: ccapi_dep)
executable('convolution', 'convolution.cpp', dependencies: benchmark_dep)
executable('peak', 'peak.cpp', dependencies: benchmark_dep)
executable('products', 'products.cpp', dependencies: benchmark_dep)
executable('sampling', 'sampling.cpp', dependencies: engine_dep)

# oneDNN is a peer for measuring only; OpenMP sets the number of its threads.
onednn_dep = cpp.find_library('dnnl', has_headers: 'dnnl.h', required: get_option('benchmarks'))
openmp_dep = dependency('openmp', required: get_option('benchmarks'))
if onednn_dep.found() and openmp_dep.found()
  executable('gemm', 'gemm.cpp', dependencies: [benchmark_dep, onednn_dep, openmp_dep])
endif
