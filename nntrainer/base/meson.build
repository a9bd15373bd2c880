engine_sources += files(
  'aligned_buffer.cpp',
  'core_count.cpp',
  'error.cpp',
  'file.cpp',
  'page_buffer.cpp',
  'profiler.cpp',
  'property.cpp',
  'random.cpp',
  'section.cpp',
  'text.cpp',
  'thread_pool.cpp',
  'value.cpp',
)
