python_files = files(
  '__init__.py',
  '_data.py',
  '_engine.py',
  '_model.py',
  '_native.pyi',
  '_reports.py',
  '_stream.py',
  '_weights.py',
  'py.typed',
)
python.install_sources(python_files, subdir: 'nntrainer')

python_package = [
  python.extension_module(
    '_native', python_module_source,
    dependencies: [nntr_static_dep, python_dep],
    link_args: '-Wl,--exclude-libs,ALL',
    install: true,
    subdir: 'nntrainer',
  ),
]
foreach file : python_files
  python_package += import('fs').copyfile(file)
endforeach
