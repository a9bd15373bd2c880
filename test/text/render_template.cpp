// Serves test_jinja.py. Each line of input is {"template", "variables"} in JSON, and gets a line of
// output: {"text", "untrusted": the parts that came from the variables}, or {"error"}.

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/template.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace nntrainer {
namespace {

using Json = nlohmann::ordered_json;

jinja::Value value_of(const Json &json) {
  if (json.is_object()) {
    jinja::Dict dict;
    for (const auto &entry : json.items())
      dict.set(jinja::Text{entry.key(), jinja::from_elsewhere}, value_of(entry.value()));
    return dict;
  }
  if (json.is_array()) {
    jinja::List list;
    for (const Json &item : json)
      list.items.push_back(value_of(item));
    return list;
  }
  if (json.is_string())
    return jinja::Text{json.get<std::string>(), jinja::from_elsewhere};
  if (json.is_boolean())
    return json.get<bool>();
  if (json.is_number())
    return json.is_number_float() ? jinja::Value{json.get<double>()} : json.get<int64_t>();
  return nullptr;
}

Json answer(const Json &request) {
  const jinja::Template program{request["template"].get<std::string>()};
  const jinja::Text text = program.render(value_of(request["variables"]).dict());
  Json untrusted = Json::array();
  for (const auto &[begin, end, origin] : text.spans())
    if (origin != jinja::from_template)
      untrusted.push_back(text.view().substr(begin, end - begin));
  return {{"text", text.view()}, {"untrusted", untrusted}};
}

} // namespace
} // namespace nntrainer

int main() {
  using nntrainer::Json;
  for (std::string line; std::getline(std::cin, line);) {
    try {
      std::cout << nntrainer::answer(Json::parse(line)) << std::endl;
    } catch (const nntrainer::Error &error) {
      std::cout << Json{{"error", error.what()}} << std::endl;
    }
  }
}
