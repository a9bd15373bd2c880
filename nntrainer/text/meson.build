engine_deps += dependency('libpcre2-8')
