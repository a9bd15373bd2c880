subdir('nntr')
subdir('FashionMNIST')
subdir('Personalize')
