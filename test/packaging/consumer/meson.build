project('consumer', 'c', 'cpp', default_options: ['c_std=c99', 'cpp_std=c++17'])

executable('own', 'own.cpp', dependencies: dependency('nntrainer'),
           override_options: 'cpp_std=c++20')
executable('ccapi', 'ccapi.cpp', dependencies: dependency('ccapi-ml-training'))
executable('capi', 'capi.c', dependencies: dependency('capi-ml-training'))
executable('capi_static', 'capi.c', dependencies: dependency('capi-ml-training', static: true))
