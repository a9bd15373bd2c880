#pragma once

namespace nntrainer::ops {

/// What an op does with the values already in its result. Overwritten ones may be NaN.
enum class Write { Overwrite, Add };

} // namespace nntrainer::ops
