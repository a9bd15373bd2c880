engine_sources += files(
  'benchmark.cpp',
  'footprint.cpp',
  'inference.cpp',
  'model.cpp',
  'model_file.cpp',
  'named_weights.cpp',
  'optimization.cpp',
  'resume.cpp',
  'scorer.cpp',
  'settings.cpp',
  'snapshot.cpp',
  'trainer.cpp',
  'training_step.cpp',
)
engine_deps += dependency('libxxhash')
