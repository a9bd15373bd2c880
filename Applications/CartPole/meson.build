cart_pole = executable('cart_pole', 'main.cpp', dependencies: nntr_dep)
