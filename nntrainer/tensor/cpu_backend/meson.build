engine_sources += files('backends.cpp')

engine_backends += [
  static_library(
    'backend_fallback',
    files('fallback/eigen_gemm.cpp', 'fallback/fallback.cpp', 'fallback/fallback_quantized.cpp'),
    dependencies: dependency('eigen3', include_type: 'system'),
    include_directories: root_include,
    override_options: optimized,
  ),
  # Without fused multiply-adds, every CPU quantises to the same bytes.
  static_library(
    'backend_blocks', files('blocks/dequantize.cpp', 'blocks/panel.cpp', 'blocks/quantize.cpp'),
    cpp_args: '-ffp-contract=off',
    include_directories: root_include,
    override_options: optimized,
  ),
]

instruction_set_flags = {}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma', '-mf16c']
  avx512_flags = avx2_flags + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl']
  instruction_set_flags = {
    'x86/avx2.cpp': avx2_flags,
    'x86/avx512.cpp': avx512_flags,
    'x86/avx512_bf16_gemm.cpp': avx512_flags + ['-mavx512bf16'],
    'x86/avx2_quantized.cpp': avx2_flags,
    'x86/avx_vnni_quantized.cpp': avx2_flags + ['-mavxvnni'],
    'x86/avx512_quantized.cpp': avx512_flags,
    'x86/avx512_vnni_quantized.cpp': avx512_flags + ['-mavx512vnni'],
  }
elif host_machine.cpu_family() == 'aarch64'
  # Scheduling before registers are allocated hoists so many loads that a tile spills.
  neon_flags = cpp.get_supported_arguments('-fno-schedule-insns')
  instruction_set_flags = {
    'arm/neon.cpp': neon_flags,
    'arm/neon_quantized.cpp': neon_flags,
    'arm/neon_dotprod_quantized.cpp': neon_flags + ['-march=armv8.2-a+dotprod'],
    'arm/neon_i8mm_quantized.cpp': neon_flags + ['-march=armv8.2-a+dotprod+i8mm'],
  }
endif

# Each source is a library of its own, so that its flags reach no other code.
instruction_set_libraries = []
foreach source, flags : instruction_set_flags
  instruction_set_libraries += static_library(
    'backend_' + import('fs').stem(source), source,
    cpp_args: flags,
    include_directories: root_include,
    override_options: optimized,
  )
endforeach
engine_backends += instruction_set_libraries
