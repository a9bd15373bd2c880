# Nothing needs these two. They give the linter a command for what only other builds compile.
absent_sources = files('../../api/src/llm_absent.cpp')
foreach _, source : stand_ins
  absent_sources += source
endforeach
static_library(
  'absent', absent_sources,
  dependencies: [engine_dep, nntr_dep], build_by_default: false,
)
static_library(
  'consumers', 'consumer/capi.c', 'consumer/ccapi.cpp', 'consumer/own.cpp',
  dependencies: capi_dep, build_by_default: false,
)

# Other programs cannot link an instrumented library without its flags.
if meson.is_cross_build() or get_option('b_sanitize') != 'none' or get_option('b_coverage')
  subdir_done()
endif
foreach part : ['installation', 'minimal']
  pytest_suites += {'packaging_' + part: {
    'file': files('test_@0@.py'.format(part)),
    'env': {
      'NNTR': nntr_command.full_path(),
      'NNTR_BUILD': meson.project_build_root(),
      'PYTHONPATH': meson.project_source_root() / 'test/command',
    },
    'depends': [nntr_command, manual, installed_libraries],
  }}
endforeach
