engine_sources += files('sampler.cpp', 'text_stream.cpp')
engine_sources += files('chat_template.cpp', 'chat_tokens.cpp')
subdir('jinja')

engine_sources += files('tokenizer.cpp', 'tokenizer_gguf.cpp')
subdir('tokenizer')
