subdir('cpu_backend')
subdir('ops')

# Many CPUs with AVX-512 VNNI lack AVX-VNNI. They run that back end's source with the other
# encoding of its one new instruction.
if host_machine.cpu_family() == 'x86_64'
  test_deps += declare_dependency(
    link_with: static_library(
      'avx_vnni_as_evex', files('../../nntrainer/tensor/cpu_backend/x86/avx_vnni_quantized.cpp'),
      cpp_args: avx2_flags + ['-mavx512vnni', '-mavx512vl', '-Davx_vnni_quantized=avx_vnni_as_evex'],
      include_directories: root_include,
      build_by_default: false,
    ),
  )
endif

test_programs += {
  'quantized': files(
    'cpu_backend/half_test.cpp',
    'ops/packed_matrix_test.cpp',
    'ops/quantize_test.cpp',
    'quantized_support.cpp',
  ),
}
test_programs += {'tensor': files('tensor_test.cpp')}
test_programs += {
  'language_ops': files(
    'ops/causal_attention_test.cpp',
    'ops/language_test.cpp',
    'quantized_support.cpp',
  ),
}
