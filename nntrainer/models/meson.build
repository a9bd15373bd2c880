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
  'weight_memory.cpp',
)
engine_deps += dependency('libxxhash')
subdir('transfer')

# Described models need these parts of language models too.
engine_sources += files(
  'language/streamed_matrix.cpp',
  'pretrained/recognition.cpp',
  'pretrained/weight_views.cpp',
)
if has['llm']
  subdir('finetune')
  subdir('language')
  subdir('pretrained')
endif
