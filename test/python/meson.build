if get_option('python') == ''
  subdir_done()
endif

foreach part : ['arrays', 'calls', 'federated', 'language', 'training']
  pytest_suites += {'python_' + part: {
    'file': files('test_@0@.py'.format(part)),
    'env': {
      'NNTR': nntr_command.full_path(),
      'PYTHONPATH': ':'.join(
        python_path,
        meson.project_source_root() / 'test/command',
        meson.project_source_root() / 'Applications/Federated',
      ),
    },
    'depends': [nntr_command, python_package],
  }}
endforeach
