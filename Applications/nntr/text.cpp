#include "text.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cmath>

namespace command {
namespace {

size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

} // namespace

bool has_extension(std::string_view path, std::string_view extension) {
  const size_t size = extension.size();
  return path.size() >= size && strncasecmp(&path[path.size() - size], extension.data(), size) == 0;
}

std::string with_commas(size_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string as_bytes(size_t bytes) {
  if (bytes < 1024)
    return fmt::format("{} B", bytes);
  const int power = std::ilogb(static_cast<double>(bytes)) / 10;
  return fmt::format("{:.1f} {}iB", bytes / std::pow(1024., power), "KMGTPE"[power - 1]);
}

std::string as_clock(double seconds) {
  const auto whole = static_cast<uint64_t>(std::min(std::ceil(seconds), 1e15));
  if (whole < 3600)
    return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string as_text(const nntr::Metrics &metrics, std::string_view prefix) {
  std::string text = fmt::format("{}loss {:#.4g}", prefix, metrics.loss);
  if (metrics.accuracy)
    text += fmt::format("  {}accuracy {:.2f}%", prefix, 100 * *metrics.accuracy);
  return text;
}

std::string shapes_text(const std::vector<nntr::Shape> &shapes) {
  Row texts;
  for (const nntr::Shape &shape : shapes)
    texts.push_back(fmt::format("{}", fmt::join(shape, ":")));
  return fmt::format("{}", fmt::join(texts, ", "));
}

const char *as_text(nntr::TrainReport::End end) {
  using enum nntr::TrainReport::End;
  return end == Finished ? "Finished" : end == StoppedEarly ? "Stopped early" : "Interrupted";
}

std::string class_text(size_t number, std::span<const std::string> names) {
  std::string text = number < names.size() ? names[number] : std::to_string(number);
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return text;
}

std::string as_table(const std::vector<Row> &rows, size_t text_columns) {
  std::vector<size_t> widths;
  for (const Row &row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], count_characters(row[column]));
  }

  Row lines;
  for (const Row &row : rows) {
    std::string &line = lines.emplace_back();
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - count_characters(row[column]), ' ');
      line += column < text_columns ? row[column] + padding : padding + row[column];
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

} // namespace command
