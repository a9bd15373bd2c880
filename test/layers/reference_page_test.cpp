#include "nntrainer/base/file.h"
#include "nntrainer/graph/layer_section.h"
#include "nntrainer/layers/registry.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/activation.h"
#include "test/support/files.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

namespace nntrainer::test {
namespace {

using Properties = std::vector<PropertyInfo>;

std::string table_of(const Properties &properties) {
  if (properties.empty())
    return "";
  std::string table = "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const PropertyInfo &p : properties) {
    std::string form = p.form == Value<Activation>::form()    ? "an [activation](#value-names)"
                       : p.form == Value<Initializer>::form() ? "an [initializer](#value-names)"
                                                              : p.form;
    if (const std::string range = p.rule.range_text(); !range.empty())
      form += ", " + range;
    table += fmt::format("| `{}` | {} | {} | {} |\n", p.key, form,
                         p.rule.is_required ? "required" : p.default_value, p.meaning);
  }
  return table;
}

/// Removes `group` from `properties` if it is there whole.
bool take_out(Properties &properties, const Properties &group) {
  const auto in_group = [&](const PropertyInfo &p) {
    return std::ranges::any_of(group, [&](const PropertyInfo &member) {
      return member.key == p.key && member.default_value == p.default_value;
    });
  };
  if (static_cast<size_t>(std::ranges::count_if(properties, in_group)) != group.size())
    return false;
  std::erase_if(properties, in_group);
  return true;
}

std::string reference_page() {
  const Properties weight_keys = describe<WeightOptions>(weight_properties);
  std::string page = R"(# Layer reference

Generated from the layers' own property lists: `NNTR_UPDATE_DOCS=1 meson test -C build layers`.
Shapes are `b:c:h:w`, with axes 0 to 3. Weights are listed in the order in which files hold them.
[The INI page](ini.md) has the syntax and the other sections.

## Keys of every layer
)";
  page += table_of(common_properties()) + "\n## Weight keys\n" + table_of(weight_keys);
  page += fmt::format("\n## Value names\n\nActivations: {}.\n\nInitializers: {}.\n",
                      Value<Activation>::form(), Value<Initializer>::form());
  for (const LayerFamily &family : layer_families()) {
    page += fmt::format("\n## {}\n", family.title);
    for (const LayerType &type : family.types) {
      Properties properties = type.properties();
      const bool has_weight_keys = take_out(properties, weight_keys);
      page += fmt::format("\n### `{}`\n\n{}{}\n{}", type.name, type.summary,
                          has_weight_keys ? " It takes the [weight keys](#weight-keys)." : "",
                          table_of(properties));
    }
  }
  return page;
}

TEST(ReferencePage, IsWhatThePropertyListsSay) {
  const std::string path = source_path("docs/layers.md");
  if (std::getenv("NNTR_UPDATE_DOCS")) {
    AtomicFile file{path};
    file.write(reference_page());
    file.commit();
  }
  EXPECT_TRUE(read_file(path) == reference_page())
      << "docs/layers.md is out of date: run this test with NNTR_UPDATE_DOCS=1";
}

} // namespace
} // namespace nntrainer::test
