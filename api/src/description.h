#pragma once

#include "nntr/description.h"
#include "nntrainer/graph/description.h"

struct nntr::Description::State {
  nntrainer::Description sections;
};
