engine_sources += files('backbone.cpp', 'frozen_front.cpp')
