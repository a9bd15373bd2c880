if get_option('python') == ''
  subdir_done()
endif

foreach part : ['arrays', 'calls', 'federated', 'language', 'training']
  name = 'python_' + part
  test(
    name,
    run_pytest,
    args: [files('test_@0@.py'.format(part)), '--junit-xml=@0@.xml'.format(name)],
    env: {
      'NNTR': nntr_command.full_path(),
      'NNTR_VENV': meson.project_build_root() / 'venv',
      'PYTHONPATH': ':'.join(
        python_path,
        meson.project_source_root() / 'test/command',
        meson.project_source_root() / 'Applications/Federated',
      ),
    },
    depends: [nntr_command, python_package],
    timeout: 600,
  )
endforeach
