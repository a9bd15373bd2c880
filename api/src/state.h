#pragma once

#include "nntr/model.h"
#include "nntrainer/models/finetune/adapter.h"
#include "nntrainer/models/inference.h"
#include "nntrainer/models/language/decoder.h"

#include <atomic>

namespace [[gnu::visibility("hidden")]] nntr {

/// Of LoadOptions::type.
nntrainer::DataType weight_type(std::string_view name);

/// Once, if only the backbones of a model have learned anything.
void warn_of_untrained_head(nntrainer::Model &model);

/// A name whose extension is `format`, if that is given.
inline std::string name_in_format(const std::string &path, const std::string &format) {
  return format.empty() ? path : path + '.' + format;
}

inline bool is_adapter_weight(const nntrainer::Weight &weight) {
  return weight.spec.name == "loraA" || weight.spec.name == "loraB";
}

struct [[gnu::visibility("hidden")]] Model::State {
  /// Lasts as long as a call that runs the model, whose callbacks may make further calls.
  class Call {
  public:
    explicit Call(State &state) : state{state} {
      if (state.open_calls++ == 0)
        state.is_cancelled = false;
    }
    Call(const Call &) = delete;
    ~Call() { state.is_finetuning &= --state.open_calls > 0; }

    /// Says yes after Model::cancel too.
    std::function<bool()> or_cancelled(const std::function<bool()> &should_stop) const;
    void throw_if_cancelled() const;

  private:
    State &state;
  };

  /// Throws within a callback, as `action` would take away what the running call uses.
  void expect_idle(std::string_view action) const;
  /// Throws while fine-tuning works on a copy, as the weights here are then the old ones.
  void expect_current(std::string_view action) const;
  /// Before a described model's weights change, or other work needs the memory.
  void drop_runners();
  /// The one that is kept; within a callback, a new one, as the outer call may use or outdate that.
  std::shared_ptr<nntrainer::Predictor> predictor_for_call();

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
  /// Likewise. A running call shares it.
  std::shared_ptr<nntrainer::Predictor> predictor;

  /// Positions in the graph's weights, by name. They may be those of an earlier graph.
  std::map<std::string, size_t, std::less<>> weight_numbers;

  size_t open_calls = 0;
  bool is_finetuning = false;
  std::atomic<bool> is_cancelled = false;

  /// What a pretrained model's decoder is made of.
  nntrainer::Pretrained base;
  nntrainer::Adapter adapter;
  /// When loading began.
  size_t resident_before = 0;
  std::optional<nntrainer::Profiler> finetuning_profile;
};

} // namespace nntr
