#pragma once

#include "nntrainer/formats/gguf.h"
#include "nntrainer/formats/weight_place.h"
#include "nntrainer/models/named_weights.h"
#include "nntrainer/models/snapshot.h"

namespace nntrainer {

/// Our own model file: GGUF with a description, checksums and perhaps the state of a run. See
/// docs/model-files.md.
class ModelFile {
public:
  static constexpr uint32_t version = 1;

  /// Checks the version and every checksum.
  explicit ModelFile(const std::string &path);

  Description description(const Warn &warn) const;
  /// Its tensors are views of the mapped file, which they keep open.
  Snapshot snapshot(const Graph &graph, const LeaveInFile &leave = {},
                    Frozen frozen = Frozen::Included) const;

  /// The weights are plain blocks, or streamed.
  static void write(Cpu &cpu, const std::string &path, const Description &description,
                    const Graph &graph, const Snapshot &snapshot);

private:
  std::shared_ptr<const GgufFile> file;
};

} // namespace nntrainer
