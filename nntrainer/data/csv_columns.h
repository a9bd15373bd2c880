#pragma once

#include "nntrainer/data/csv_names.h"

namespace nntrainer {

/// In a table that holds everything: the columns of each input and, if they are read, each label.
std::vector<Columns> columns_of_fields(const CsvTable &table, const SampleFormat &format,
                                       const DataOptions &options);

/// In a table that holds one field, counted from the first input on.
Columns columns_of_field(const CsvTable &table, size_t field, const SampleFormat &format,
                         const DataOptions &options);

} // namespace nntrainer
