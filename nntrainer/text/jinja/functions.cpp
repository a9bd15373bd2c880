#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/budget.h"
#include "nntrainer/text/jinja/builtins.h"
#include "nntrainer/text/jinja/printing.h"

#include <ctime>

namespace nntrainer::jinja {
namespace {

Dict dict_of(const Arguments &arguments) {
  const auto [source] = Arguments{arguments.positional}.bind({"source"});
  Dict dict;
  for (const Value &pair :
       items_of(source.as<Dict>() ? call_method("items", source, {}) : source)) {
    const auto [key, value] = Arguments{items_of(pair)}.bind({"key", "value"});
    dict.set(key, value);
  }
  for (const auto &[key, value] : arguments.named)
    dict.set(key, value);
  return dict;
}

Value range(const Arguments &arguments) {
  const auto [first, second, third] = arguments.bind({"start", "stop", "step"});
  const bool has_start = arguments.positional.size() > 1;
  const int64_t stop = (has_start ? second : first).integer();
  const int64_t step = third.is_undefined() ? 1 : third.integer();
  if (step == 0)
    fail("the step of a range cannot be zero");

  constexpr size_t longest = 100'000; // as in Jinja's sandbox
  List list{.kind = List::Kind::View};
  for (int64_t i = has_start ? first.integer() : 0; step > 0 ? i < stop : i > stop;) {
    if (list.items.size() == longest)
      fail("the range has more than {} items", longest);
    list.items.emplace_back(i);
    if (__builtin_add_overflow(i, step, &i))
      break;
  }
  return list;
}

Value raise_exception(const Arguments &arguments) {
  fail("the template refuses these messages: {}", to_text(arguments.bind({"message"})[0]).view());
}

Value format_now(const Arguments &arguments) {
  const std::string format{arguments.bind({"format"})[0].text().view()};
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  char date[1024];
  spend_on_bytes(format.size() + sizeof date);
  const size_t size = std::strftime(date, sizeof date, format.c_str(), &local);
  if (size == 0 && !format.empty())
    fail("the date takes more than {} bytes", sizeof date);
  return Text{{date, size}, from_elsewhere};
}

constexpr Builtin<Value(const Arguments &)> functions[] = {
    {"dict", [](const Arguments &arguments) -> Value { return dict_of(arguments); }},
    {"namespace",
     [](const Arguments &arguments) -> Value { return Namespace{dict_of(arguments)}; }},
    {"raise_exception", raise_exception},
    {"range", range},
    {"strftime_now", format_now},
};

} // namespace

Value find_function(std::string_view name) {
  const auto function = look_up(functions, name);
  return function ? Value{Function{function}} : Undefined{name};
}

} // namespace nntrainer::jinja
