# Each folder adds its sources and the libraries that it needs. A folder may include only those
# listed before it.
engine_sources = []
engine_deps = [fmt_dep, dependency('threads')]
engine_header_deps = [] # that a static link does not need
engine_backends = []

subdir('base')
subdir('tensor')
if not get_option('kernels_only')
  subdir('options')
  subdir('layers')
  subdir('optimizers')
  subdir('graph')
  subdir('formats')
  subdir('data')
  if has['llm']
    subdir('text')
  endif
  subdir('models')
endif

engine = static_library(
  'engine', engine_sources,
  include_directories: root_include,
  dependencies: [engine_deps, engine_header_deps],
  link_whole: engine_backends,
  cpp_pch: get_option('b_sanitize') == 'none' ? [] : 'options/precompiled.h',
  override_options: optimized,
  gnu_symbol_visibility: 'inlineshidden',
)
engine_dep = declare_dependency(
  link_with: engine,
  include_directories: root_include,
  dependencies: [engine_deps, engine_header_deps],
)
