# Any compiler can build these, so that scripts/lint knows them. Only scripts/fuzz links them.
fuzz_objects = static_library(
  'fuzz', 'data.cpp', 'input.cpp', 'main.cpp', 'models.cpp', 'text.cpp', 'written_seeds.cpp',
  dependencies: test_deps,
  build_by_default: false,
)
if '-fsanitize=fuzzer-no-link' not in get_option('cpp_args')
  subdir_done()
endif

fuzz = executable(
  'fuzz',
  link_whole: fuzz_objects,
  link_args: '-fsanitize=fuzzer',
  dependencies: [engine_dep, declare_dependency(link_with: test_support)],
)
pytest_suites += {'fuzzers': {
  'file': files('test_fuzzers.py'),
  'env': {'NNTR_FUZZ': fuzz.full_path()},
  'depends': fuzz,
  'options': {'priority': 1},
}}
