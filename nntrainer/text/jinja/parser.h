#pragma once

#include "nntrainer/text/jinja/source.h"
#include "nntrainer/text/jinja/syntax.h"

namespace nntrainer::jinja {

/// The whole template as a Block.
Node parse(const Source &source);

} // namespace nntrainer::jinja
