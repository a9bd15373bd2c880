test_programs += {
  'chat': files('chat_template_test.cpp', 'sampler_test.cpp', 'text_stream_test.cpp'),
}

render_template = executable(
  'render_template', 'render_template.cpp',
  dependencies: engine_dep,
  override_options: test_options,
)
pytest_suites += {'jinja': {
  'file': files('test_jinja.py'),
  'env': {'NNTR_RENDER_TEMPLATE': render_template.full_path()},
  'depends': render_template,
}}

test_programs += {'tokenizer': files('tokenizer_test.cpp')}
tokenize_many = executable(
  'tokenize_many', 'tokenize_many.cpp',
  dependencies: [engine_dep, nntr_dep],
  override_options: test_options,
)
