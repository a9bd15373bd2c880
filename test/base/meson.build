test_programs += {
  'base': files(
    'aligned_buffer_test.cpp',
    'core_count_test.cpp',
    'file_test.cpp',
    'machine_memory_test.cpp',
    'profiler_test.cpp',
    'property_test.cpp',
    'random_test.cpp',
    'real_text_test.cpp',
    'text_test.cpp',
    'thread_pool_test.cpp',
    'utf8_test.cpp',
  ),
}
