# The examples' commands name build/, and other programs cannot link an instrumented library.
if (meson.project_build_root() != meson.project_source_root() / 'build' or meson.is_cross_build()
    or get_option('b_sanitize') != 'none' or get_option('b_coverage'))
  subdir_done()
endif

foreach part : ['applications', 'pages']
  pytest_suites += {'examples_' + part: {
    'file': files('test_@0@.py'.format(part)),
    'env': {
      'PYTHONPATH': ':'.join(
        meson.project_source_root() / 'test/command',
        meson.project_source_root() / 'test/packaging',
      ),
    },
    'depends': [nntr_command, manual, installed_libraries, cart_pole, causal_lm, resnet, sensor],
    'options': {'is_parallel': false, 'timeout': 900}, # their commands call ninja
  }}
endforeach
