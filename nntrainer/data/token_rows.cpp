#include "nntrainer/data/token_rows.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/utf8.h"
#include "nntrainer/base/value.h"
#include "nntrainer/data/csv_rows.h"
#include "nntrainer/data/stored_array.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

int32_t token_of(float number, size_t vocabulary) {
  if (!(number >= 0 && number < static_cast<double>(vocabulary)) || number != std::floor(number))
    fail("{} is no token: ids are whole numbers from 0 to {}", number, vocabulary - 1);
  return static_cast<int32_t>(number);
}

TokenRows read_array(const std::string &path, size_t vocabulary) {
  const auto array = open_npy(path, BytesAre::Numbers);
  TokenRows result{.is_flat = array->axes.empty()};
  std::vector<float> numbers(array->values());
  for (size_t sample = 0; sample < array->samples && !numbers.empty(); ++sample) {
    array->read(sample, numbers.data());
    if (sample == 0 || !result.is_flat)
      result.rows.emplace_back();
    at_place(array->place(sample) + ":", [&] {
      for (const float number : numbers)
        result.rows.back().push_back(token_of(number, vocabulary));
    });
  }
  return result;
}

TokenRows read_lines(const std::string &path, size_t vocabulary) {
  std::string text = read_text(path);
  require_utf8(text, path);
  std::erase_if(text, [](char c) { return c == '[' || c == ']'; });
  const size_t first_separator = text.find_first_of(",;\t");
  CsvRows rows{text, first_separator == std::string::npos ? ' ' : text[first_separator]};
  TokenRows result;
  while (const CsvRow *row = rows.next()) {
    std::vector<int32_t> &ids = result.rows.emplace_back();
    for (const std::string &cell : row->cells)
      at_place(fmt::format("{}:{}: token {}, \"{:.40}\":", path, row->line, ids.size() + 1, cell),
               [&] { ids.push_back(token_of(Value<float>::parse(cell), vocabulary)); });
  }
  return result;
}

} // namespace

TokenRows token_row(std::span<const float> ids, size_t vocabulary) {
  if (ids.empty())
    fail("the array holds no token ids");
  TokenRows result{{{}}, true};
  for (const float id : ids)
    result.rows[0].push_back(token_of(id, vocabulary));
  return result;
}

TokenRows read_token_rows(const std::string &path, size_t vocabulary) {
  TokenRows result =
      extension_of(path) == ".npy" ? read_array(path, vocabulary) : read_lines(path, vocabulary);
  if (result.rows.empty())
    fail("{}: the file holds no token ids", path);
  return result;
}

} // namespace nntrainer
