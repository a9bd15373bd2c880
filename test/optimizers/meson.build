test_programs += {'optimizers': files('optimizer_test.cpp', 'schedule_test.cpp')}
