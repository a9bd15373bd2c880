#include "nntrainer/graph/layer_section.h"

#include "nntrainer/layers/registry.h"
#include "nntrainer/tensor/ops/activation.h"

namespace nntrainer {
namespace {

constexpr std::tuple properties{
    Property{"input_layers", &CommonOptions::input_layers,
             "What it reads; by default the section before it"},
    Property{"input_shape", &CommonOptions::input_shape,
             "Without `input_layers`, makes it a model input; with them, is checked"},
    Property{"activation", &CommonOptions::activation, "Applied to output 0"},
    Property{"flatten", &CommonOptions::flatten, "Flattens output 0, after the activation"},
    Property{"trainable", &CommonOptions::trainable, "Whether its weights learn"},
    Property{
        "frozen", &CommonOptions::frozen,
        "It learns nothing, and runs in training as in inference: no dropout, no new statistics"},
    Property{"shared_from", &CommonOptions::shared_from, "The layer whose weights it uses"},
    Property{"distribute", &CommonOptions::distribute, "Runs on each row of 1:T:w as a sample"},
    Property{"clip_grad_by_norm", &CommonOptions::clip_grad_by_norm, at_least(0),
             "Limit on the joint norm of all clipped gradients; 0 is none"},
    Property{"weight_dtype", &CommonOptions::weight_dtype,
             "The [type](quantization.md) of its weights; by default the model's"},
    Property{"packed", &CommonOptions::packed,
             "If false, its weights have the type of the model's activations"}};

} // namespace

Connection Value<Connection>::parse(std::string_view text, const Rule &) {
  const size_t open = text.find('(');
  Connection connection{lower_case(trim(text.substr(0, open)))};
  if (open != std::string_view::npos) {
    if (!text.ends_with(')'))
      fail("expected a layer's name, or name(k) for its output k");
    connection.output = Value<size_t>::parse(text.substr(open + 1, text.size() - open - 2),
                                             from_up_to(0, Connection::most_outputs));
  }
  return connection;
}

std::string Value<Connection>::print(const Connection &connection) {
  return connection.output == 0 ? connection.layer
                                : fmt::format("{}({})", connection.layer, connection.output);
}

std::vector<PropertyInfo> common_properties() { return describe<CommonOptions>(properties); }

LayerSection::LayerSection(Section given) : section{std::move(given)} {
  const Setting *type_setting = section.find("type");
  if (!type_setting)
    fail("{} a layer needs a type, such as type = fully_connected", section.place());
  type = lower_case(type_setting->value);
  const LayerType &layer_type =
      at_place(section.place("type"), [&]() -> const LayerType & { return find_layer_type(type); });

  SectionReader reader{section};
  options = reader.read<CommonOptions>(properties);
  options.shared_from = lower_case(options.shared_from);
  options.trainable &= !options.frozen;
  for (std::string_view key : {"type", "name", "print", "loss_scale", "engine"})
    reader.allow(key);
  if (const Setting *engine = section.find("engine"); engine && lower_case(engine->value) != "cpu")
    fail("{} engine = {}: an engine other than the CPU is not supported; remove the key, or set it "
         "to cpu",
         section.place("engine"), engine->value);

  try {
    layer = layer_type.create(reader);
  } catch (const Error &error) {
    // The reader's errors have their place already; those of a layer's constructor do not.
    if (std::string_view{error.what()}.find(fmt::format("[{}]", section.name)) != std::string::npos)
      throw;
    fail("{} {}", section.place(), error.what());
  }
}

} // namespace nntrainer
