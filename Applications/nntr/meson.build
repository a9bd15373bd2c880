command_deps = [
  dependency('CLI11', required: get_option('command')),
  dependency('nlohmann_json', required: get_option('command')),
]
has_command = command_deps[0].found() and command_deps[1].found()
summary('nntr', has_command, section: 'Programs', bool_yn: true)
if not has_command
  subdir_done()
endif

nntr_command = executable(
  'nntr',
  files(
    'arguments.cpp',
    'bench.cpp',
    'console.cpp',
    'convert.cpp',
    'eval.cpp',
    'fault_signals.cpp',
    'finetune.cpp',
    'generate.cpp',
    'inspect.cpp',
    'json.cpp',
    'loading.cpp',
    'main.cpp',
    'perplexity.cpp',
    'predict.cpp',
    'profile.cpp',
    'progress.cpp',
    'report/chart.cpp',
    'report/confusion.cpp',
    'report/costs.cpp',
    'report/html.cpp',
    'report/page.cpp',
    'report/record.cpp',
    'stop_signal.cpp',
    'text.cpp',
    'text_file.cpp',
    'tokenize.cpp',
    'train.cpp',
  ),
  dependencies: [
    get_option('default_library') == 'static' ? nntr_static_dep : nntr_dep,
    engine_dep, # for nntrainer/base, which the shared library does not export
    command_deps,
  ],
  install: true,
  install_rpath: program_rpath,
)

# Both are made from what `nntr --help` says, so that they cannot fall behind it.
manual = []
if not meson.is_cross_build()
  manual = custom_target(
    'manual',
    output: ['nntr.1', 'nntr.bash'],
    command: [find_program('manual.py'), nntr_command, '@OUTPUT@'],
    install: true,
    install_dir: [
      get_option('mandir') / 'man1', get_option('datadir') / 'bash-completion/completions',
    ],
    install_tag: ['man', 'runtime'],
  )
endif
