#pragma once

#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// Where the table lies in the text of a CSV file, as its first rows show.
struct CsvLayout {
  char separator = ',';
  size_t first_line = 1; ///< of the data; the header and any titles are above it
  size_t margin = 0;     ///< columns to the left of the table: empty ones, then a row index
  bool has_row_index = false;
  size_t columns = 0;
  std::vector<std::string> names; ///< one for each column, if there is a header
  bool has_numbers = false;
};

CsvLayout find_layout(std::string_view text, const std::string &path, const DataOptions &options);

} // namespace nntrainer
