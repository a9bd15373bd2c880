#include "api/ccapi/src/network.h"

#include <cmath>
#include <cstring>

namespace ml::train {

using ccapi::refuse;

namespace {

using Arrays = std::vector<std::span<const float>>;
using Buffers = std::vector<std::vector<float>>;

Arrays arrays_of(const std::vector<float *> &given, const std::vector<nntr::Port> &ports,
                 size_t batch, std::string_view kind) {
  if (given.size() != ports.size())
    refuse("the model takes {} {}(s), but {} were given", ports.size(), kind, given.size());
  if (batch == 0)
    refuse("the batch is empty");
  Arrays arrays;
  for (size_t i = 0; i < ports.size(); ++i) {
    if (!given[i])
      refuse("the {} of {} is null", kind, ports[i].name);
    arrays.emplace_back(given[i], ccapi::dimension_of(ports[i].shape, batch).getDataLen());
  }
  return arrays;
}

Buffers outputs_for(nntr::Model &model, const Arrays &inputs) {
  Buffers outputs;
  ccapi::predict_all(model, {.arrays = inputs}, outputs);
  return outputs;
}

std::vector<float *> pointers_to(Buffers &buffers) {
  std::vector<float *> pointers;
  for (std::vector<float> &buffer : buffers)
    pointers.push_back(buffer.data());
  return pointers;
}

/// A batch of sequences. Their positions are the rows, or the numbers of a single row of token ids.
struct Sequences {
  Sequences(const nntr::Port &port, size_t batch, bool may_be_ids) {
    const TensorDim shape = ccapi::dimension_of(port.shape, batch);
    length = may_be_ids && shape.height() == 1 ? shape.width() : shape.height();
    width = shape.height() * shape.width() / length;
    count = shape.batch() * shape.channel();
  }

  void copy(const float *source, size_t first, size_t positions, float *target,
            size_t target_first) const {
    for (size_t i = 0; i < count; ++i)
      std::memmove(target + (i * length + target_first) * width,
                   source + (i * length + first) * width, positions * width * sizeof(float));
  }

  size_t position_of(size_t index) const { return index / width % length; }

  size_t count, length, width;
};

/// Each step runs the whole sequence, which is right only if no position sees a later one. So the
/// outputs so far must not change when the inputs that are still to come do.
void check_causal(nntr::Model &model, const nntr::Summary &summary, size_t batch, size_t known,
                  Buffers inputs, const Buffers &outputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Sequences rows{summary.inputs[i], batch, true};
    for (size_t at = 0; at < inputs[i].size(); ++at)
      if (rows.position_of(at) >= known)
        inputs[i][at] = 1;
  }
  const Buffers others = outputs_for(model, {inputs.begin(), inputs.end()});
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Sequences rows{summary.outputs[i], batch, false};
    for (size_t at = 0; at < outputs[i].size(); ++at)
      if (rows.position_of(at) < known &&
          std::abs(others[i][at] - outputs[i][at]) > 1e-4f * (1 + std::abs(outputs[i][at])))
        refuse("{} depends on later positions, so the model cannot run incrementally; for "
               "attention, use causal_mask=true or grouped_query_attention",
               summary.outputs[i].name);
  }
}

} // namespace

std::vector<float *> Model::inference(unsigned int batch, const std::vector<float *> &inputs,
                                      const std::vector<float *> &labels) {
  nntr::Model &model = state->ready("run it");
  const nntr::Summary &summary = state->summary("run it");
  Arrays arrays = arrays_of(inputs, summary.inputs, batch, "input");
  Buffers outputs = outputs_for(model, arrays);
  if (!labels.empty() && !summary.labels.empty()) {
    std::ranges::copy(arrays_of(labels, summary.labels, batch, "label"),
                      std::back_inserter(arrays));
    state->last_loss = model.evaluate({.arrays = arrays}).loss;
  }
  state->outputs = std::move(outputs); // only now, as an input may be an earlier output
  return pointers_to(state->outputs);
}

std::vector<float *> Model::incremental_inference(unsigned int batch,
                                                  const std::vector<float *> &inputs,
                                                  const std::vector<float *> &, unsigned int,
                                                  unsigned int from, unsigned int to,
                                                  bool whole_outputs) {
  nntr::Model &model = state->ready("run it");
  const nntr::Summary &summary = state->summary("run it");
  for (const nntr::LayerSummary &layer : summary.layers)
    if (layer.type == "multi_head_attention") // nntrainer masks it, but only in this call
      refuse("[{}] multi_head_attention sees later positions; use grouped_query_attention",
             layer.name);
  const Arrays arrays = arrays_of(inputs, summary.inputs, batch, "input");
  if (from >= to || from > state->sequence_length)
    refuse("the positions [{}, {}) are empty, or leave a gap after the {} that have run", from, to,
           state->sequence_length);
  const auto sequences_of = [&](const nntr::Port &port, bool is_input) {
    const Sequences sequences{port, batch, is_input};
    if (to > sequences.length)
      refuse("{} holds {} positions, so it has no position {}", port.name, sequences.length,
             to - 1);
    return sequences;
  };

  Buffers history = from == 0 ? Buffers(arrays.size()) : state->sequences;
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (from > 0 && history[i].size() != arrays[i].size())
      refuse("the batch must keep its size until the sequence starts again");
    history[i].resize(arrays[i].size());
    sequences_of(summary.inputs[i], true).copy(inputs[i], 0, to - from, history[i].data(), from);
  }
  Buffers outputs = outputs_for(model, {history.begin(), history.end()});
  if (from == 0)
    check_causal(model, summary, batch, to, history, outputs);

  std::vector<std::unique_ptr<float[]>> last_rows;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Sequences rows = sequences_of(summary.outputs[i], false);
    float *row = last_rows.emplace_back(new float[rows.count * rows.width]).get();
    for (size_t k = 0; k < rows.count; ++k)
      std::copy_n(&outputs[i][(k * rows.length + to - 1) * rows.width], rows.width,
                  row + k * rows.width);
    rows.copy(outputs[i].data(), from, to - from, outputs[i].data(), 0);
  }
  state->sequences = std::move(history);
  state->sequence_length = to;
  state->outputs = std::move(outputs);

  std::vector<float *> results = pointers_to(state->outputs);
  if (!whole_outputs)
    std::ranges::transform(last_rows, results.begin(), &std::unique_ptr<float[]>::release);
  return results;
}

} // namespace ml::train
