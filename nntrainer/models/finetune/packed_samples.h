#pragma once

#include "nntrainer/data/dataset.h"
#include "nntrainer/models/finetune/text_samples.h"

namespace nntrainer {

/// Texts side by side in rows of `context` tokens. A row has the tokens, each one's position in its
/// own text, and as its label the token that follows, or -1 where that is no target.
class PackedSamples final : public Dataset {
public:
  PackedSamples(std::vector<TextSample> samples, size_t context, std::string path);

  size_t size() const override { return rows.size(); }
  bool has_labels() const override { return true; }
  void read(size_t index, std::span<float *const> fields) const override;
  std::string place(size_t) const override { return path; }

  /// The tokens of a row with this label, without the padding.
  static size_t tokens_in(std::span<const float> label);

private:
  std::vector<TextSample> samples;
  /// Numbers of samples.
  std::vector<std::vector<size_t>> rows;
  size_t context;
  std::string path;
};

} // namespace nntrainer
