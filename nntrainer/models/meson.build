engine_sources += files(
  'benchmark.cpp',
  'budget.cpp',
  'inference.cpp',
  'model.cpp',
  'model_file.cpp',
  'named_weights.cpp',
  'optimization.cpp',
  'quantization.cpp',
  'redescription.cpp',
  'resume.cpp',
  'scorer.cpp',
  'settings.cpp',
  'snapshot.cpp',
  'streaming.cpp',
  'trainer.cpp',
  'training_step.cpp',
  'weight_files.cpp',
)
subdir('finetune')
subdir('language')
engine_deps += dependency('libxxhash')
subdir('pretrained')
subdir('transfer')
