engine_sources += files(
  'decoder.cpp',
  'generation.cpp',
  'logits.cpp',
  'own_model.cpp',
  'prompt_cache.cpp',
  'scoring.cpp',
  'timing.cpp',
  'weight_loader.cpp',
)
