engine_sources += files(
  'concat.cpp',
  'gather.cpp',
  'identity.cpp',
  'pad.cpp',
  'permute.cpp',
  'reduce.cpp',
  'registry.cpp',
  'repeat.cpp',
  'reshape.cpp',
  'roll.cpp',
  'slice.cpp',
  'take.cpp',
)
