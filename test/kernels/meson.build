test_kernels = executable(
  'test_kernels', files('main.cpp', 'recording.cpp'),
  objects: kernel_test_objects,
  dependencies: test_deps,
  override_options: test_options,
)

# For each CPU of QEMU, the back end that the library must choose on it.
emulated_cpus = {
  'x86_64': {'Nehalem': 'fallback', 'Haswell': 'avx2'},
  'aarch64': {'cortex-a53': 'neon', 'neoverse-n1': 'neon_dotprod', 'max': 'neon_i8mm'},
}
foreach cpu, backend : emulated_cpus.get(host_machine.cpu_family(), {})
  test(
    'kernels_on_' + cpu, test_kernels,
    args: '--chosen=' + backend,
    env: {'QEMU_CPU': cpu},
    protocol: 'gtest',
    suite: 'emulated',
    timeout: 1200,
  )
endforeach

# Cross builds run under QEMU anyway. In a native one, scripts/emulate asks for that suite.
if not meson.is_cross_build()
  add_test_setup('native', exclude_suites: 'emulated', is_default: true)
  test('kernels', test_kernels, protocol: 'gtest', timeout: 600, priority: 1)
endif

object_checks = {}
if instruction_set_libraries.length() > 0
  object_checks += {'shared': 'nm'}
endif
# Only plain optimised code can be expected to stay in registers.
if (host_machine.cpu_family() == 'aarch64' and get_option('optimization') in ['2', '3'] and
    get_option('b_sanitize') == 'none' and not get_option('b_coverage'))
  object_checks += {'spills': 'objdump'}
endif
faulty_kernel = static_library('faulty_kernel', 'faulty_kernel.cpp')
foreach check, tool : object_checks
  test(
    'objects_' + check, find_program('check_objects.py'),
    args: [check, find_program(tool).full_path(), faulty_kernel, instruction_set_libraries],
  )
endforeach
