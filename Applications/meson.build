subdir('nntr')
subdir('FashionMNIST')
