# The examples' commands name build/, and other programs cannot link an instrumented library.
if (meson.project_build_root() != meson.project_source_root() / 'build' or meson.is_cross_build()
    or get_option('b_sanitize') != 'none' or get_option('b_coverage'))
  subdir_done()
endif

examples_env = environment({'NNTR_VENV': meson.project_build_root() / 'venv'})
foreach folder : ['test/command', 'test/packaging']
  examples_env.append('PYTHONPATH', meson.project_source_root() / folder)
endforeach
foreach part : ['applications', 'pages']
  name = 'examples_' + part
  test(
    name,
    run_pytest,
    args: [files('test_@0@.py'.format(part)), '--junit-xml=@0@.xml'.format(name)],
    env: examples_env,
    depends: [nntr_command, manual, installed_libraries, cart_pole, causal_lm, resnet, sensor],
    is_parallel: false, # their commands call ninja
    timeout: 900,
  )
endforeach
