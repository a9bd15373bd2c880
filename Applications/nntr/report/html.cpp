#include "report/html.h"

#include <fmt/core.h>

namespace command::report {

std::string escaped(std::string_view text) {
  std::string html;
  for (char letter : text)
    if (std::string_view{"<>&\"'"}.find(letter) != std::string_view::npos)
      html += fmt::format("&#{};", static_cast<int>(letter));
    else
      html += letter;
  return html;
}

std::string name_html(std::string_view name) {
  return fmt::format(R"(<bdi class="name" title="{0}">{0}</bdi>)", escaped(name));
}

std::string card(std::string_view id, std::string_view heading, std::string_view remark,
                 std::string_view content) {
  return fmt::format("<section id=\"{}\"><h2>{}</h2>{}\n{}</section>\n", id, heading,
                     remark.empty() ? "" : fmt::format("<p class=\"remark\">{}</p>", remark),
                     content);
}

std::string folded(std::string_view heading, std::string_view content) {
  return fmt::format("<details><summary>{}</summary>{}</details>\n", heading, content);
}

std::string table(const std::vector<Row> &rows, size_t text_columns) {
  std::string html;
  for (const Row &row : rows) {
    const char *cell = html.empty() ? "th" : "td";
    html += "<tr>";
    for (size_t column = 0; column < row.size(); ++column)
      html += fmt::format("<{0}{1}>{2}</{0}>", cell, column < text_columns ? " class=\"text\"" : "",
                          row[column]);
    html += "</tr>\n";
  }
  return R"(<div class="scroll"><table class="list">)" + html + "</table></div>";
}

std::string percent(double part, double whole) {
  return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "–";
}

std::string legend(const std::vector<Key> &keys) {
  std::string html;
  for (const auto &[style, label] : keys)
    html += fmt::format(R"(<span><i class="{}"></i>{}</span>)", style, label);
  return R"(<p class="legend">)" + html + "</p>";
}

std::string bar(const std::vector<std::pair<std::string, double>> &parts, double whole) {
  std::string html;
  for (const auto &[style, size] : parts)
    if (size > 0)
      html += fmt::format(R"(<i class="{}" style="width:{:.1f}%"></i>)", style, 100 * size / whole);
  return R"(<div class="bar">)" + html + "</div>";
}

} // namespace command::report
