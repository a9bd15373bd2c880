#include "api/src/state.h"

#include "nntrainer/models/language/own_model.h"

#include <utility>

namespace nntr {

nntrainer::DataType weight_type(std::string_view name) {
  return nntrainer::Value<nntrainer::WeightType>::parse(name).type;
}

void warn_of_untrained_head(nntrainer::Model &model) {
  if (const std::string layer = std::exchange(model.untrained_layer, {}); !layer.empty())
    model.environment.warn(fmt::format(
        "only the backbone is trained: the weights of other layers, such as {}, are random",
        layer));
}

std::function<bool()>
Model::State::Call::or_cancelled(const std::function<bool()> &should_stop) const {
  return [this, &should_stop] { return state.is_cancelled || (should_stop && should_stop()); };
}

void Model::State::Call::throw_if_cancelled() const {
  if (state.is_cancelled)
    throw Cancelled{};
}

void Model::State::expect_idle(std::string_view action) const {
  if (open_calls > 0)
    nntrainer::fail("a model cannot {} within one of its own callbacks", action);
}

void Model::State::expect_current(std::string_view action) const {
  if (is_finetuning)
    nntrainer::fail("a model cannot {} while it is being fine-tuned; give the run an output, which "
                    "it saves as it goes",
                    action);
}

void Model::State::drop_runners() {
  predictor.reset();
  decoder.reset();
}

std::shared_ptr<nntrainer::Predictor> Model::State::predictor_for_call() {
  if (open_calls > 1)
    return std::make_shared<nntrainer::Predictor>(*described);
  if (!predictor)
    predictor = std::make_shared<nntrainer::Predictor>(*described);
  return predictor;
}

nntrainer::Model &Model::State::described_model(std::string_view action) const {
  if (!described)
    nntrainer::fail("{}: a pretrained language model cannot {}", decoder->files.path, action);
  return *described;
}

nntrainer::Decoder &Model::State::language_model() {
  if (!decoder) {
    predictor.reset();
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
