#pragma once

#include "nntr/model.h"
#include "nntrainer/models/finetune/adapter.h"
#include "nntrainer/models/language/decoder.h"

namespace nntr {

/// Of LoadOptions::type.
nntrainer::DataType weight_type(std::string_view name);

struct Model::State {
  /// The model of either kind; for a pretrained one, the decoder's.
  nntrainer::Model &model() const { return described ? *described : decoder->model; }
  /// Throws for a pretrained language model, which cannot do `action`.
  nntrainer::Model &described_model(std::string_view action) const;
  /// Throws unless it is a language model.
  nntrainer::Decoder &language_model();

  /// Gives a pretrained model a new decoder, which runs this adapter.
  void switch_to(nntrainer::Adapter next);

  /// A model from INI or from our own file; empty for a pretrained language model.
  std::unique_ptr<nntrainer::Model> described;
  /// For a described model, it is made when needed, and dropped when the weights change.
  std::unique_ptr<nntrainer::Decoder> decoder;
  nntrainer::DecoderOptions decoding;

  /// What a pretrained model's decoder is made of.
  nntrainer::Pretrained base;
  nntrainer::Adapter adapter;
  /// When loading began.
  size_t resident_before = 0;
  std::optional<nntrainer::Profiler> finetuning_profile;
};

} // namespace nntr
