#pragma once

// nntrainer's header of this name offers nothing usable, but programs include it.
#include "layer.h"
