if get_option('python') == ''
  subdir_done()
endif

python = import('python').find_installation(get_option('python'), pure: false)
pybind11_headers = run_command(
  python, '-c', 'import pybind11; print(pybind11.get_include())', check: true,
).stdout().strip()
python_dep = declare_dependency(
  compile_args: ['-isystem', pybind11_headers],
  dependencies: python.dependency(include_type: 'system'),
)
python_module_source = files('module.cpp')

# The package is laid out whole in the build folder, so that it can be imported from there.
python_path = meson.current_build_dir()
subdir('nntrainer')
alias_target('python', python_package, has_command ? nntr_command : [])
