# Each folder adds its sources and the libraries that it needs. A folder may include only those
# listed before it.
engine_sources = []
engine_deps = [fmt_dep, dependency('threads')]
engine_backends = []

subdir('base')
subdir('tensor')
if not get_option('kernels_only')
  subdir('layers')
  subdir('optimizers')
  subdir('graph')
  subdir('formats')
  subdir('data')
  subdir('text')
  subdir('models')
endif

engine = static_library(
  'engine', engine_sources,
  include_directories: root_include,
  dependencies: engine_deps,
  link_whole: engine_backends,
  gnu_symbol_visibility: 'inlineshidden',
)
engine_dep = declare_dependency(
  link_with: engine,
  include_directories: root_include,
  dependencies: engine_deps,
)
