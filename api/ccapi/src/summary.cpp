#include "api/ccapi/src/network.h"

#include <ostream>

namespace ml::train {
namespace {

std::string text_of(const TensorDim &d) {
  return fmt::format("{}:{}:{}:{}", d.batch(), d.channel(), d.height(), d.width());
}

/// Four columns of 20. A longer entry moves the rest of its row, and is not cut.
void print_row(std::ostream &out, std::string_view name, std::string_view type,
               std::string_view shape, std::string_view input) {
  out << fmt::format(" {:>19} {:>19} {:>19} {:>19}\n", name, type, shape, input);
}

void print_layer(std::ostream &out, const nntr::LayerSummary &layer, size_t batch) {
  for (size_t i = 0; i < std::max({layer.inputs.size(), layer.outputs.size(), size_t{1}}); ++i)
    print_row(out, i == 0 ? layer.name : "", i == 0 ? layer.type : "",
              i < layer.outputs.size() ? text_of(ccapi::dimension_of(layer.outputs[i], batch)) : "",
              i < layer.inputs.size() ? layer.inputs[i] : "");
}

void print_table(std::ostream &out, ccapi::Network &network, ml_train_summary_type_e verbosity) {
  nntr::Summary summary;
  if (network.stage != ccapi::Network::Stage::Described)
    summary = network.summary("summarize it");
  else
    for (const auto &layer : network.blueprint.layers())
      summary.layers.push_back({layer->getName(), layer->getType(),
                                ccapi::split(layer->getProperty("input_layers"), ',')});

  const std::string rule = std::string(80, '=') + '\n';
  out << rule;
  print_row(out, "Layer name", "Layer type", "Output dimension", "Input layer");
  out << rule;
  for (const nntr::LayerSummary &layer : summary.layers) {
    print_layer(out, layer, summary.batch_size);
    if (verbosity >= ML_TRAIN_SUMMARY_LAYER)
      for (const auto &[key, value] : Layer::State::of(*network.layer(layer.name)).settings)
        if (key != "type")
          out << fmt::format("{:22}{} = {}\n", "", key, value);
    if (verbosity >= ML_TRAIN_SUMMARY_TENSOR)
      for (size_t index : layer.weights) {
        const nntr::WeightSummary &weight = summary.weights[index];
        out << fmt::format("{:22}{}: {} {}\n", "", weight.name,
                           text_of(ccapi::dimension_of(weight.shape)), weight.type);
      }
  }
  out << rule;
}

} // namespace

void Model::summarize(std::ostream &out, ml_train_summary_type_e verbosity) {
  switch (verbosity) {
  case ML_TRAIN_SUMMARY_MODEL:
  case ML_TRAIN_SUMMARY_LAYER:
  case ML_TRAIN_SUMMARY_TENSOR:
    return print_table(out, *state, verbosity);
  case ML_TRAIN_SUMMARY_MODEL_TRAIN_LOSS:
    out << fmt::format("{}\n", state->training.loss);
    return;
  case ML_TRAIN_SUMMARY_MODEL_VALID_LOSS:
    out << fmt::format("{}\n", state->validation.loss);
    return;
  case ML_TRAIN_SUMMARY_MODEL_VALID_ACCURACY:
    out << fmt::format("{}\n", state->validation.accuracy);
    return;
  }
  ccapi::refuse("there is no summary of kind {}", static_cast<int>(verbosity));
}

} // namespace ml::train
