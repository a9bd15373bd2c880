executable('products', 'machine_limits.cpp', 'products.cpp', dependencies: engine_dep)
