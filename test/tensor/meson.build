subdir('cpu_backend')
subdir('ops')
