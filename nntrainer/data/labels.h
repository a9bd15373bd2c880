#pragma once

#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// How many class numbers stand for a whole label: one for each of its rows.
size_t label_rows(const Field &label);

/// How many classes a class number can choose from. A single unit of probability has two.
size_t class_count(const Field &label);

/// Turns the `given` numbers at the start of `values` into the whole label: class numbers become
/// one-hot rows. It throws, without a place, for a number that the label cannot hold.
void complete_label(const Field &label, size_t given, float *values);

/// The first few names, quoted, for a message.
std::string list_of(std::span<const std::string> names);

/// "; is a flatten layer missing?" for a label with several rows, else "".
std::string flatten_hint(const Field &label);

} // namespace nntrainer
