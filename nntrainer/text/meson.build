engine_deps += dependency('libpcre2-8')
engine_sources += files('sampler.cpp', 'text_stream.cpp')
