#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/formats/weight_place.h"

namespace nntrainer {

/// How one weight lies in a `.bin` file.
class BinTensor {
public:
  /// With `all_floats`, the file holds FP32 whatever types the model declares.
  BinTensor(const Graph &graph, const Weight &weight, bool all_floats);

  size_t bytes() const;

  /// Gives FP32, or plain blocks.
  HeldTensor read(Cpu &cpu, const InputFile &file, size_t offset, std::optional<BinLayout> layout,
                  const LeaveInFile &leave = {}) const;
  void write(Cpu &cpu, AtomicFile &file, const HeldTensor &held) const;

private:
  bool is_qint4() const { return weight.wanted.is_qint4 && type == DataType::Q4_0; }
  /// Some types have a 16-bit number of their scheme in front.
  std::optional<uint16_t> tag() const;

  const Weight &weight;
  DataType type = DataType::FP32;
};

/// Throws if a `.bin` file cannot be written for this graph.
void check_bin_can_hold(const std::string &path, const Graph &graph);

} // namespace nntrainer
