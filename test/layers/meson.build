layer_tests = files(
  'checked_layers.cpp',
  'golden_test.cpp',
  'gradient_check.cpp',
  'reference_page_test.cpp',
  'round_trip.cpp',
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

test_programs += {'layers': layer_tests}
