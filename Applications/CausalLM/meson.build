causal_lm = executable('causal_lm', 'main.cpp', dependencies: nntr_dep)
