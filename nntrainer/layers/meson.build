engine_sources += files(
  'broadcast.cpp',
  'declaration.cpp',
  'registry.cpp',
  'weight_spec.cpp',
  'window.cpp',
)

subdir('dense')
subdir('convolution')
subdir('pooling')
subdir('activation')
subdir('normalization')
subdir('recurrent')
subdir('attention')
subdir('language')
subdir('shape')
subdir('arithmetic')
subdir('preprocessing')
subdir('loss')
