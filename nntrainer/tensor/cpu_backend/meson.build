engine_sources += files('backends.cpp')

# Each instruction set is a library of its own, so that its flags reach no other code.
backends = {
  'fallback': {
    'sources': files('fallback/eigen_gemm.cpp', 'fallback/fallback.cpp'),
    'flags': [],
    'deps': [dependency('eigen3', include_type: 'system')],
  },
  'fallback_quantized': {'sources': files('fallback/fallback_quantized.cpp'), 'flags': []},
  # Without fused multiply-adds, every CPU quantises to the same bytes.
  'blocks': {
    'sources': files('blocks/dequantize.cpp', 'blocks/panel.cpp', 'blocks/quantize.cpp'),
    'flags': ['-ffp-contract=off'],
  },
}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma', '-mf16c']
  avx512_flags = avx2_flags + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl']
  backends += {
    'avx2': {'sources': files('x86/avx2.cpp'), 'flags': avx2_flags},
    'avx512': {'sources': files('x86/avx512.cpp'), 'flags': avx512_flags},
  }
  foreach name, flags : {
    'avx2_quantized': avx2_flags,
    'avx_vnni_quantized': avx2_flags + ['-mavxvnni'],
    'avx512_quantized': avx512_flags,
    'avx512_vnni_quantized': avx512_flags + ['-mavx512vnni'],
  }
    backends += {name: {'sources': files('x86' / name + '.cpp'), 'flags': flags}}
  endforeach
endif

foreach name, backend : backends
  engine_backends += static_library(
    'backend_' + name, backend['sources'],
    cpp_args: backend['flags'],
    dependencies: backend.get('deps', []),
    include_directories: root_include,
  )
endforeach
