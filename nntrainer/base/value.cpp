#include "nntrainer/base/value.h"

#include "nntrainer/base/real_text.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

constexpr std::string_view padding = " \t[]";

/// The number that fills the whole of `text`, if there is one.
template <class T> std::optional<T> whole_text_as(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  T value{};
  const auto [end, error] = read_number(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size())
    return std::nullopt;
  return value;
}

/// The bounds are rounded as the value was, so that 0.1f is "at most 0.1".
template <class Real> void check_range(Real value, const Rule &rule) {
  const auto low = static_cast<Real>(rule.low), high = static_cast<Real>(rule.high);
  const bool too_low = rule.excludes_low ? value <= low : value < low;
  const bool too_high = rule.excludes_high ? value >= high : value > high;
  if (too_low || too_high)
    fail("must be {}", rule.range_text());
}

} // namespace

std::string Rule::range_text() const {
  std::vector<std::string> bounds;
  if (std::isfinite(low))
    bounds.push_back(fmt::format("{} {}", excludes_low ? "above" : "at least", low));
  if (std::isfinite(high))
    bounds.push_back(fmt::format("{} {}", excludes_high ? "below" : "at most", high));
  return join(bounds, " and ");
}

bool Value<bool>::parse(std::string_view text, const Rule &) {
  return parse_choice(text, choices("false", "true")) == 1;
}

int Value<int>::parse(std::string_view text, const Rule &rule) {
  text = trim(text, padding);
  // "1000.0" is as whole as "1000".
  if (const size_t point = text.find('.');
      point != std::string_view::npos && text.find_first_not_of('0', point + 1) == text.npos)
    text = text.substr(0, point);
  const auto value = whole_text_as<int>(text);
  if (!value && whole_text_as<double>(text).value_or(0) > Value<size_t>::largest)
    fail("must be at most {}", Value<size_t>::largest);
  if (!value)
    fail("expected a whole number");
  check_range<double>(*value, rule);
  return *value;
}

size_t Value<size_t>::parse(std::string_view text, const Rule &rule) {
  Rule not_negative = rule;
  not_negative.low = std::max(rule.low, 0.0);
  return static_cast<size_t>(Value<int>::parse(text, not_negative));
}

float Value<float>::parse(std::string_view text, const Rule &rule) {
  const auto value = whole_text_as<float>(trim(text, padding));
  if (!value || !std::isfinite(*value))
    fail("expected a number such as 0.5 or 1e-4");
  check_range<float>(*value, rule);
  return *value;
}

std::string Value<float>::print(float value) { return fmt::format("{}", value); }

size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  const std::string name = lower_case(trim(text, padding));
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return static_cast<size_t>(found - names.begin());
  fail("expected one of {}{}", join(names, ", "), did_you_mean(name, names));
}

std::vector<std::string_view> list_items(std::string_view text) {
  auto items = split(text, ',');
  for (std::string_view &item : items)
    if (item = trim(item, padding); item.empty())
      fail("the list has an empty item");
  return items;
}

} // namespace nntrainer
