subdir('cpu_backend')
subdir('ops')

engine_sources += files(
  'cpu.cpp',
  'data_type.cpp',
  'layout.cpp',
  'shape.cpp',
  'tensor.cpp',
)
