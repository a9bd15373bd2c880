#pragma once

#include "nntr/reports.h"

namespace nntrainer {
class Model;
}

namespace [[gnu::visibility("hidden")]] nntr {

Summary summarize(const nntrainer::Model &model);

} // namespace nntr
