personalize = executable('personalize', 'main.cpp', 'requests.cpp', dependencies: [nntr_dep, fmt_dep])
