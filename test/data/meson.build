test_programs += {
  'data': files(
    'array_files_test.cpp',
    'batch_loader_test.cpp',
    'csv_test.cpp',
    'images_test.cpp',
    'samples.cpp',
    '../formats/npy_test.cpp',
  ),
}
