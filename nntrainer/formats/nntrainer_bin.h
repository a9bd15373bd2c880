#pragma once

#include "nntrainer/formats/weight_place.h"

// nntrainer's `.bin`: the weights in execution order; with Adam, the tag "adam" and m and v of each
// trained weight; then the epoch and the step. It has no header, so only the graph can read it.
namespace nntrainer {

struct BinTraining {
  bool has_adam_tag = false;
  /// m and v, or nothing.
  std::vector<TensorStore> moments;
  uint32_t epoch = 0, step = 0;
};

struct BinContent {
  TensorStore weights;
  /// Absent in a file that was saved for inference.
  std::optional<BinTraining> training;
};

/// Throws, with both sizes, unless the file has one of the sizes that this graph allows.
/// A file that is all FP32 is read too, whatever types the graph declares.
BinContent read_bin(Cpu &cpu, const std::string &path, const Graph &graph,
                    std::optional<BinLayout> layout, const LeaveInFile &leave = {});

void write_bin(Cpu &cpu, const std::string &path, const Graph &graph, const BinContent &content);

} // namespace nntrainer
