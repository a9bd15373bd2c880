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
    'stop_signal.cpp',
    'text.cpp',
    'tokenize.cpp',
    'train.cpp',
  ),
  dependencies: [nntr_dep, fmt_dep, command_deps],
  install: true,
  install_rpath: program_rpath,
)
