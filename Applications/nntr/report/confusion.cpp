#include "report/html.h"
#include "report/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace command::report {
namespace {

constexpr size_t most_with_numbers = 20, most_tiles = 100, longest_list = 10;

/// A square root, or rare mistakes would not show.
double shade(size_t count, size_t row_total) {
  return count == 0 ? 0 : 0.06 + 0.94 * std::sqrt(static_cast<double>(count) / row_total);
}

class Matrix {
public:
  explicit Matrix(const Record &record)
      : counts{record.confusion.counts}, names{record.class_names}, size{counts.size()},
        actual(size), predicted(size) {
    for (size_t row = 0; row < size; ++row)
      for (size_t column = 0; column < size; ++column) {
        actual[row] += counts[row][column];
        predicted[column] += counts[row][column];
      }
  }

  std::string with_numbers() const {
    std::string html = R"(<tr><th class="corner">predicted →<br>actual ↓</th>)";
    const bool are_short = std::ranges::all_of(names, [](auto &name) { return name.size() <= 5; });
    for (size_t column = 0; column < size; ++column)
      html += fmt::format(R"(<th class="{}">{}</th>)", are_short ? "top" : "top turned",
                          name_html(name(column)));
    html += R"(<th class="top">recall</th></tr>)";
    for (size_t row = 0; row < size; ++row) {
      html += fmt::format("\n<tr><th>{}</th>", name_html(name(row)));
      for (size_t column = 0; column < size; ++column) {
        const double strength = shade(counts[row][column], actual[row]);
        html += fmt::format(R"(<td class="{}{}" style="--shade:{:.2f}">{}</td>)",
                            row == column ? "right" : "wrong",
                            strength == 0    ? " none"
                            : strength > 0.7 ? " dark"
                                             : "",
                            strength, with_commas(counts[row][column]));
      }
      html += fmt::format(R"(<td class="rate">{}</td></tr>)", recall(row));
    }
    html += "\n<tr><th>precision</th>";
    for (size_t column = 0; column < size; ++column)
      html += fmt::format(R"(<td class="rate">{}</td>)", precision(column));
    return R"(<div class="scroll"><table class="matrix">)" + html + "</tr></table></div>";
  }

  /// A tile stands for several classes if there are many.
  std::string as_tiles() const {
    const size_t group = (size + most_tiles - 1) / most_tiles, tiles = (size + group - 1) / group;
    const auto label = [&](size_t tile) {
      const size_t first = tile * group, last = std::min(first + group, size) - 1;
      return escaped(first == last ? name(first)
                                   : fmt::format("{:.30} … {:.30}", name(first), name(last)));
    };
    std::string svg;
    for (size_t y = 0; y < tiles; ++y) {
      std::vector<size_t> sums(tiles);
      for (size_t row = y * group; row < std::min((y + 1) * group, size); ++row)
        for (size_t column = 0; column < size; ++column)
          sums[column / group] += counts[row][column];
      const size_t total = std::reduce(sums.begin(), sums.end());
      for (size_t x = 0; x < tiles; ++x)
        if (sums[x] > 0)
          svg += fmt::format(R"(<path class="{}" d="M{} {}h1v1h-1z" opacity="{:.2f}">)"
                             "<title>{} as {}: {}</title></path>\n",
                             x == y ? "right" : "wrong", x, y, shade(sums[x], total), label(y),
                             label(x), sums[x]);
    }
    return fmt::format(
        R"(<figure><svg class="tiles" viewBox="0 0 {0} {0}" role="img" aria-label="Confusion">{1})"
        "</svg><figcaption>{2} classes{3}: actual from the top, predicted from the left. Point at "
        "a tile for its names.</figcaption></figure>",
        tiles, svg, with_commas(size), group > 1 ? fmt::format(", {} to a tile", group) : "");
  }

  std::string commonest_mistakes() const {
    struct Mistake {
      size_t count, row, column;
    };
    std::vector<Mistake> mistakes;
    for (size_t row = 0; row < size; ++row)
      for (size_t column = 0; column < size; ++column)
        if (row != column && counts[row][column] > 0)
          mistakes.push_back({counts[row][column], row, column});
    if (mistakes.empty())
      return "<div><h3>No mistakes</h3></div>";
    std::ranges::stable_sort(mistakes, std::greater{}, &Mistake::count);
    mistakes.resize(std::min(mistakes.size(), longest_list));

    std::vector<Row> rows{{"Actual", "Taken for", "Count", "Of the class"}};
    for (const auto &[count, row, column] : mistakes)
      rows.push_back({name_html(name(row)), name_html(name(column)), with_commas(count),
                      percent(count, actual[row])});
    return "<div><h3>Commonest mistakes</h3>" + table(rows, 2) + "</div>";
  }

  std::string classes_by_recall() const {
    std::vector<size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    // Classes without samples come last.
    std::ranges::stable_sort(order, {}, [&](size_t k) {
      return actual[k] > 0 ? static_cast<double>(counts[k][k]) / actual[k] : 2;
    });
    std::vector<Row> rows{{"Class", "Samples", "Recall", "Precision"}};
    for (size_t k : order)
      rows.push_back({name_html(name(k)), with_commas(actual[k]), recall(k), precision(k)});
    return folded("Every class, the lowest recall first", table(rows, 1));
  }

private:
  std::string name(size_t number) const { return class_text(number, names); }
  std::string recall(size_t k) const { return percent(counts[k][k], actual[k]); }
  std::string precision(size_t k) const { return percent(counts[k][k], predicted[k]); }

  const std::vector<std::vector<size_t>> &counts;
  const std::vector<std::string> &names;
  size_t size;
  std::vector<size_t> actual, predicted;
};

} // namespace

std::string confusion_card(const Record &record) {
  const auto &[counts, remark] = record.confusion;
  if (remark.empty())
    return "";
  std::string content;
  if (const Matrix matrix{record}; !counts.empty()) {
    const bool is_small = counts.size() <= most_with_numbers;
    content = fmt::format(R"(<div class="beside">{}{}</div>{})",
                          is_small ? matrix.with_numbers() : matrix.as_tiles(),
                          matrix.commonest_mistakes(), is_small ? "" : matrix.classes_by_recall());
  }
  return card("confusion", "Confusion matrix", escaped(remark), content);
}

} // namespace command::report
