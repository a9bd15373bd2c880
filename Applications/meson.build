subdir('nntr')
if get_option('examples').disabled()
  subdir_done()
endif
subdir('FashionMNIST')
subdir('Personalize')
