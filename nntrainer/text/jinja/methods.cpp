#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/builtins.h"
#include "nntrainer/text/jinja/characters.h"

#include <algorithm>

namespace nntrainer::jinja {
namespace {

constexpr size_t nowhere = std::string_view::npos;

/// Python takes a negative count as no limit.
size_t limit_of(const Value &count) {
  return count.is_given() && count.integer() >= 0 ? count.integer() : SIZE_MAX;
}

/// `part` points into `whole`.
Text part_of(const Text &whole, std::string_view part) {
  const size_t begin = part.data() - whole.view().data();
  return whole.slice(begin, begin + part.size());
}

template <bool front, bool back> Value strip(const Value &self, const Arguments &arguments) {
  const Value padding = arguments.bind({"chars"})[0];
  const auto is_padding = [&](const Character &c) {
    return padding.is_given() ? find(padding.text().view(), c.bytes) != nowhere : is_space(c);
  };
  std::string_view rest = self.text().view();
  if (front)
    rest = strip_front(rest, is_padding);
  return part_of(self.text(), back ? strip_back(rest, is_padding) : rest);
}

template <Case kind> Value change_case(const Value &self, const Arguments &arguments) {
  arguments.expect_none();
  return to_case(self.text(), kind);
}

template <bool front> Value has_affix(const Value &self, const Arguments &arguments) {
  const Value affix = arguments.bind({"affix"})[0];
  const std::string_view text = self.text().view();
  const auto matches = [&](const Value &candidate) {
    const size_t size = std::min(candidate.text().size(), text.size());
    return find(text.substr(front ? 0 : text.size() - size, size), candidate.text().view()) == 0;
  };
  return affix.as<List>() ? std::ranges::any_of(items_of(affix), matches) : matches(affix);
}

List split_at_spaces(const Text &text, size_t splits) {
  const auto in_word = [](const Character &c) { return !is_space(c); };
  const auto in_gap = [](const Character &c) { return is_space(c); };
  List words;
  for (std::string_view rest = strip_front(text.view(), in_gap); !rest.empty();) {
    const size_t after = words.items.size() < splits ? strip_front(rest, in_word).size() : 0;
    words.items.emplace_back(part_of(text, rest.substr(0, rest.size() - after)));
    rest = strip_front(rest.substr(rest.size() - after), in_gap);
  }
  return words;
}

List split_at(std::string_view separator, const Text &text, size_t splits) {
  if (separator.empty())
    fail("the text to look for is empty");
  List parts;
  size_t begin = 0;
  for (size_t end;
       parts.items.size() < splits && (end = find(text.view(), separator, begin)) != nowhere;
       begin = end + separator.size())
    parts.items.emplace_back(text.slice(begin, end));
  parts.items.emplace_back(text.slice(begin, text.size()));
  return parts;
}

Text join_texts(std::span<const Value> parts, const Text &separator) {
  Text joined;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0)
      joined.append(separator);
    joined.append(parts[i].text());
  }
  return joined;
}

Value split(const Value &self, const Arguments &arguments) {
  const auto [separator, splits] = arguments.bind({"sep", "maxsplit"});
  return separator.is_given() ? split_at(separator.text().view(), self.text(), limit_of(splits))
                              : split_at_spaces(self.text(), limit_of(splits));
}

Value join(const Value &self, const Arguments &arguments) {
  return join_texts(items_of(arguments.bind({"iterable"})[0]), self.text());
}

Value replace(const Value &self, const Arguments &arguments) {
  const auto [old, replacement, count] = arguments.bind({"old", "new", "count"});
  return join_texts(split_at(old.text().view(), self.text(), limit_of(count)).items,
                    replacement.text());
}

Value count(const Value &self, const Arguments &arguments) {
  return split_at(arguments.bind({"sub"})[0].text().view(), self.text(), SIZE_MAX).items.size() - 1;
}

Value find_part(const Value &self, const Arguments &arguments) {
  const std::string_view text = self.text().view();
  const size_t offset = find(text, arguments.bind({"sub"})[0].text().view());
  return offset == nowhere ? Value{-1} : Value{count_characters(text.substr(0, offset))};
}

constexpr Builtin<Operation> string_methods[] = {
    {"capitalize", change_case<Case::Capitalized>},
    {"count", count},
    {"endswith", has_affix<false>},
    {"find", find_part},
    {"join", join},
    {"lower", change_case<Case::Lower>},
    {"lstrip", strip<true, false>},
    {"replace", replace},
    {"rstrip", strip<false, true>},
    {"split", split},
    {"startswith", has_affix<true>},
    {"strip", strip<true, true>},
    {"title", change_case<Case::Title>},
    {"upper", change_case<Case::Upper>},
};

Value get(const Value &self, const Arguments &arguments) {
  constexpr std::string_view parameters[] = {"key", "default"};
  const Value *found = self.dict().find(arguments.bind(parameters)[0]);
  const Value *otherwise = arguments.match(parameters)[1];
  return found ? *found : otherwise ? *otherwise : Value{nullptr};
}

template <bool keys, bool values> Value view(const Value &self, const Arguments &arguments) {
  arguments.expect_none();
  List list{.kind = List::Kind::View};
  for (const auto &[key, value] : self.dict().entries)
    list.items.push_back(keys && values ? List{{key, value}, List::Kind::Tuple}
                         : keys         ? key
                                        : value);
  return list;
}

constexpr Builtin<Operation> dict_methods[] = {
    {"get", get},
    {"items", view<true, true>},
    {"keys", view<true, false>},
    {"values", view<false, true>},
};

Operation *find_method(const Value &object, std::string_view name) {
  return object.as<Text>()   ? look_up(string_methods, name)
         : object.as<Dict>() ? look_up(dict_methods, name)
                             : nullptr;
}

} // namespace

bool has_method(const Value &object, std::string_view name) { return find_method(object, name); }

Value call_method(std::string_view name, const Value &object, const Arguments &arguments) {
  Operation *method = find_method(object, name);
  if (!method)
    fail("the method \"{}\" is not supported on {}", name, object.description());
  return method(object, arguments);
}

} // namespace nntrainer::jinja
