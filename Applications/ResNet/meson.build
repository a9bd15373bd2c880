zlib_dep = dependency('zlib', required: get_option('examples'))
if zlib_dep.found()
  resnet = executable(
    'resnet', 'images.cpp', 'main.cpp',
    dependencies: [ccapi_dep, zlib_dep], override_options: 'cpp_std=c++17',
  )
endif
