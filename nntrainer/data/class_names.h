#pragma once

#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// What all spellings of a name share, whatever their letter case and the form of their accents.
std::string folded(const std::string &name);

/// The class names in the order of their numbers: the model's if it has any, else the distinct
/// names `found` in the data at `path`, sorted.
std::vector<std::string> number_classes(std::vector<std::string> found, const std::string &path,
                                        const Field &label, const DataOptions &options);

/// The position of `name` among `classes`, in any letter case that leaves no doubt. It throws,
/// without a place, if there is none.
size_t class_number(const std::string &name, std::span<const std::string> classes);

} // namespace nntrainer
