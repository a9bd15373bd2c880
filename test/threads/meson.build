# The tests of the pool and the prefetcher, on no more of the engine than they need: CI has no time
# to build all of it once more for ThreadSanitizer.
if get_option('b_sanitize') != 'thread'
  subdir_done()
endif

threaded_sources = files(
  '../base/thread_pool_test.cpp', '../data/batch_loader_test.cpp', '../data/samples.cpp',
  '../support/files.cpp',
)
foreach source : [
  'base/aligned_buffer', 'base/error', 'base/file', 'base/page_buffer', 'base/random',
  'base/text', 'base/thread_pool',
  'data/array_dataset', 'data/batch_loader', 'data/dat_dataset', 'data/labels', 'data/memory_dataset',
  'tensor/data_type', 'tensor/layout', 'tensor/shape', 'tensor/tensor',
]
  threaded_sources += files('../../nntrainer' / source + '.cpp')
endforeach
test(
  'threads',
  executable(
    'test_threads', threaded_sources,
    include_directories: root_include,
    dependencies: [fmt_dep, gtest_dep, gmock_dep],
    # What the tests never call may need the rest.
    cpp_args: ['-ffunction-sections', '-DNNTR_SOURCE_DIR=""'],
    link_args: '-Wl,--gc-sections',
    override_options: test_options,
  ),
  protocol: 'gtest',
)
