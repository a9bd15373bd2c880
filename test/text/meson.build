test_programs += {'chat': files('chat_template_test.cpp', 'generation_test.cpp')}

render_template = executable(
  'render_template', 'render_template.cpp',
  dependencies: engine_dep,
  override_options: test_options,
)
test(
  'jinja',
  find_program('../command/run_pytest'),
  args: [files('test_jinja.py'), '--junit-xml=jinja.xml'],
  env: {
    'NNTR_RENDER_TEMPLATE': render_template.full_path(),
    'NNTR_VENV': meson.project_build_root() / 'venv',
  },
  depends: render_template,
  timeout: 600,
)

test_programs += {'tokenizer': files('tokenizer_test.cpp')}
tokenize_many = executable(
  'tokenize_many', 'tokenize_many.cpp',
  dependencies: [engine_dep, nntr_dep],
  override_options: test_options,
)
