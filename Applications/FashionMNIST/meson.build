fashion_mnist = executable('fashion_mnist', 'main.cpp', dependencies: nntr_dep)
