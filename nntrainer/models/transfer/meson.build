engine_sources += files('backbone.cpp', 'feature_cache.cpp', 'frozen_front.cpp', 'splicing.cpp')
