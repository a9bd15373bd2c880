sensor = executable(
  'sensor', 'main.c', 'motion.c',
  dependencies: [capi_dep, meson.get_compiler('c').find_library('m')],
)
