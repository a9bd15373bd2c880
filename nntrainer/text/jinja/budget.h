#pragma once

#include <cstddef>

// A template comes with a downloaded model, so its time, memory and stack are all bounded.
namespace nntrainer::jinja {

constexpr size_t max_source_bytes = size_t{1} << 20;
constexpr size_t max_text_bytes = size_t{16} << 20;
constexpr size_t max_steps = 10'000'000;
/// Of brackets and blocks in the source, and of lists and dictionaries.
constexpr size_t max_nesting = 50;
/// Of operations within operations, macro calls included.
constexpr size_t max_depth = 500;

/// While one exists, this thread may spend `max_steps`.
class Budget {
public:
  Budget();
  Budget(const Budget &) = delete;
  ~Budget();
};

/// Whatever loops or allocates pays here, and throws once the budget is gone.
void spend(size_t steps);
/// Copying or searching text costs a fraction of a step per byte.
void spend_on_bytes(size_t bytes);

} // namespace nntrainer::jinja
