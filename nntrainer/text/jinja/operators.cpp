#include "nntrainer/text/jinja/operators.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/budget.h"
#include "nntrainer/text/jinja/characters.h"
#include "nntrainer/text/jinja/printing.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::jinja {
namespace {

[[noreturn]] void fail_for_types(std::string_view symbol, const Value &a, const Value &b) {
  fail("\"{}\" cannot take {} and {}", symbol, a.description(), b.description());
}

/// Python rounds quotients down, so a remainder has the sign of the divisor.
template <class Number> Number floor_remainder(Number truncated, Number divisor) {
  return truncated != 0 && (truncated < 0) != (divisor < 0) ? truncated + divisor : truncated;
}

int64_t calculate_integers(std::string_view symbol, int64_t a, int64_t b) {
  int64_t result = 1;
  bool overflows = false;
  if (symbol == "+") {
    overflows = __builtin_add_overflow(a, b, &result);
  } else if (symbol == "-") {
    overflows = __builtin_sub_overflow(a, b, &result);
  } else if (symbol == "*") {
    overflows = __builtin_mul_overflow(a, b, &result);
  } else if (symbol == "**") {
    for (; b > 0 && !overflows; --b, spend(1))
      overflows = __builtin_mul_overflow(result, a, &result);
  } else if (a == INT64_MIN && b == -1) {
    overflows = true;
  } else {
    const int64_t remainder = floor_remainder(a % b, b);
    result = symbol == "%" ? remainder : a / b - (remainder != a % b);
  }
  if (overflows)
    fail("the result of \"{}\" does not fit in 64 bits", symbol);
  return result;
}

double calculate_floats(std::string_view symbol, double a, double b) {
  if (symbol == "+")
    return a + b;
  if (symbol == "-")
    return a - b;
  if (symbol == "*")
    return a * b;
  if (symbol == "/")
    return a / b;
  if (symbol == "**")
    return std::pow(a, b);
  const double remainder = floor_remainder(std::fmod(a, b), b);
  return symbol == "%" ? remainder : std::round((a - remainder) / b);
}

Value calculate_numbers(std::string_view symbol, const Value &a, const Value &b) {
  if (b.number() == 0 && (symbol == "/" || symbol == "//" || symbol == "%"))
    fail("division by zero");
  if (a.is_integer() && b.is_integer() && symbol != "/" && (symbol != "**" || b.integer() >= 0))
    return calculate_integers(symbol, a.integer(), b.integer());
  return calculate_floats(symbol, a.number(), b.number());
}

void extend(List &list, const List &more) {
  spend(more.items.size());
  list.items.insert(list.items.end(), more.items.begin(), more.items.end());
}

Value repeat(const Value &sequence, int64_t times) {
  spend(std::max<int64_t>(times, 0));
  if (const List *once = sequence.as<List>()) {
    List list{.kind = once->kind};
    for (; times > 0; --times)
      extend(list, *once);
    return list;
  }
  Text text;
  for (; times > 0; --times)
    text.append(sequence.text());
  return text;
}

bool contains(const Value &container, const Value &item) {
  if (const Text *text = container.as<Text>())
    return find(text->view(), item.text().view()) != std::string_view::npos;
  return std::ranges::any_of(items_of(container), [&](const Value &x) { return equal(x, item); });
}

} // namespace

Value calculate(std::string_view symbol, const Value &a, const Value &b) {
  if (symbol == "~" || (symbol == "+" && a.as<Text>() && b.as<Text>())) {
    Text text = to_text(a);
    print(b, text);
    return text;
  }
  if (a.is_number() && b.is_number())
    return calculate_numbers(symbol, a, b);
  if (const List *x = a.as<List>(), *y = b.as<List>();
      symbol == "+" && x && y && x->kind == y->kind) {
    List list = *x;
    extend(list, *y);
    return list;
  }
  if (symbol == "*" && b.is_integer() && (a.as<Text>() || a.as<List>()))
    return repeat(a, b.integer());
  if (symbol == "*" && a.is_integer() && (b.as<Text>() || b.as<List>()))
    return repeat(b, a.integer());
  fail_for_types(symbol, a, b);
}

bool less(const Value &a, const Value &b) {
  spend(1);
  if (a.is_integer() && b.is_integer())
    return a.integer() < b.integer();
  if (a.is_number() && b.is_number())
    return a.number() < b.number();
  if (a.as<Text>() && b.as<Text>()) {
    spend_on_bytes(std::min(a.text().size(), b.text().size()));
    return a.text().view() < b.text().view();
  }
  if (const List *x = a.as<List>(), *y = b.as<List>(); x && y && x->kind == y->kind) {
    const auto [left, right] = std::ranges::mismatch(x->items, y->items, equal);
    return right != y->items.end() && (left == x->items.end() || less(*left, *right));
  }
  fail("{} and {} have no order", a.description(), b.description());
}

bool compare(std::string_view symbol, const Value &a, const Value &b) {
  if (symbol == "==" || symbol == "!=")
    return equal(a, b) == (symbol == "==");
  if (symbol.ends_with("in"))
    return contains(b, a) == (symbol == "in");
  return (symbol.starts_with('<') ? less(a, b) : less(b, a)) ||
         (symbol.ends_with('=') && equal(a, b));
}

} // namespace nntrainer::jinja
