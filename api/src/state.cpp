#include "api/src/state.h"

#include "nntrainer/models/language/own_model.h"

namespace nntr {

nntrainer::DataType weight_type(std::string_view name) {
  return nntrainer::Value<nntrainer::WeightType>::parse(name).type;
}

nntrainer::Model &Model::State::described_model(std::string_view action) const {
  if (!described)
    nntrainer::fail("{}: a pretrained language model cannot {}", decoder->files.path, action);
  return *described;
}

nntrainer::Decoder &Model::State::language_model() {
  if (!decoder) {
    nntrainer::Pretrained files = nntrainer::as_language_model(*described);
    // The decoder packs its matrices from these, which stay in memory.
    decoding.spent_bytes = 0;
    for (const auto &[name, weight] : files.weights)
      decoding.spent_bytes += weight.bytes();
    decoder =
        std::make_unique<nntrainer::Decoder>(std::move(files), described->environment, decoding);
  }
  decoder->check_memory();
  return *decoder;
}

void Model::State::switch_to(nntrainer::Adapter next) {
  auto adapted = std::make_unique<nntrainer::Decoder>(with_adapter(base, next),
                                                      decoder->model.environment, decoding);
  adapted->share_matrices_of(*decoder);
  decoder = std::move(adapted);
  adapter = std::move(next);
}

} // namespace nntr
