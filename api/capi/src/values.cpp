// The functions through which a model's numbers come in and go out.

#include "api/ccapi/src/values.h"
#include "api/capi/src/objects.h"
#include "api/capi/src/tensors.h"

using namespace capi;

namespace {

TensorsInfo::Entry entry_of(std::string name, const ml::train::TensorDim &shape) {
  return {std::move(name), {shape.batch(), shape.channel(), shape.height(), shape.width()}};
}

void *info_of(const std::vector<nntr::Port> &ports, size_t batch) {
  const auto info = std::make_shared<TensorsInfo>();
  for (const nntr::Port &port : ports)
    info->entries.push_back(entry_of(port.name, ccapi::dimension_of(port.shape, batch)));
  return issue(info);
}

int get_ports(ml_train_model_h handle, ml_tensors_info_h *info, bool inputs) {
  return guarded([&] {
    use_natively(handle, [&](Model &object, nntr::Model &) {
      given(info, "the place for the information");
      const nntr::Summary &summary = object.summary();
      *info = info_of(inputs                   ? summary.inputs
                      : summary.labels.empty() ? summary.outputs
                                               : summary.labels,
                      summary.batch_size);
    });
  });
}

} // namespace

int ml_train_model_get_input_tensors_info(ml_train_model_h model, ml_tensors_info_h *info) {
  return get_ports(model, info, true);
}

int ml_train_model_get_output_tensors_info(ml_train_model_h model, ml_tensors_info_h *info) {
  return get_ports(model, info, false);
}

int ml_train_model_get_weight(ml_train_model_h model, const char *layer_name,
                              ml_tensors_data_h *weight, ml_tensors_info_h *info) {
  return guarded([&] {
    use_natively(model, [&](Model &object, nntr::Model &native) {
      given(weight, "the place for the weights");
      given(info, "the place for the information");
      const nntr::Summary &summary = object.summary();
      const auto layer = std::ranges::find(summary.layers,
                                           ccapi::lower_case(given(layer_name, "the layer's name")),
                                           &nntr::LayerSummary::name);
      if (layer == summary.layers.end())
        refuse("the model has no layer \"{}\"", layer_name);

      const auto values = std::make_shared<TensorsData>();
      const auto shapes = std::make_shared<TensorsInfo>();
      for (size_t index : layer->weights) {
        const nntr::WeightSummary &each = summary.weights[index];
        values->entries.push_back(native.weight(each.name));
        shapes->entries.push_back(
            entry_of(ccapi::with_colon(each.name), ccapi::dimension_of(each.shape)));
      }
      *weight = issue(values);
      *info = issue(shapes);
    });
  });
}

int ml_train_model_set_weight(ml_train_model_h model, const char *name, const float *values,
                              size_t count) {
  return guarded([&] {
    use_natively(model, [&](Model &, nntr::Model &native) {
      const std::string both = given(name, "the weight's name");
      const size_t colon = both.rfind(':');
      if (colon == both.npos)
        refuse("a weight's name is <layer>:<weight>, and \"{}\" is not", both);
      const std::string dotted =
          ccapi::lower_case(both.substr(0, colon)) + '.' + both.substr(colon + 1);
      native.set_weights({{dotted, {given(values, "the array of values"), count}}});
    });
  });
}

int ml_train_model_inference(ml_train_model_h model, const ml_train_array_s *inputs,
                             size_t input_count, ml_tensors_data_h *outputs,
                             ml_tensors_info_h *info) {
  return guarded([&] {
    use_natively(model, [&](Model &object, nntr::Model &native) {
      given(outputs, "the place for the outputs");
      nntr::Data data;
      for (const auto &[values, count] :
           std::span{given(inputs, "the list of inputs"), input_count})
        data.arrays.emplace_back(given(values, "an input"), count);

      const auto results = std::make_shared<TensorsData>();
      const size_t samples = ccapi::predict_all(native, data, results->entries);
      if (info)
        *info = info_of(object.summary().outputs, samples);
      *outputs = issue(results);
    });
  });
}
