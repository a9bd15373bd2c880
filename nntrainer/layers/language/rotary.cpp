#include "nntrainer/tensor/ops/rotary.h"
#include "nntrainer/layers/language/rotary_frequencies.h"
#include "nntrainer/layers/language/tokens.h"
#include "nntrainer/layers/layer_type.h"

namespace nntrainer {

class Rotary final : public Layer {
public:
  static constexpr std::string_view type = "rotary";
  static constexpr std::string_view summary =
      "Rotary position embedding of 1:T:(heads·head_dim). In each head of the token at position p, "
      "pair k of the values is turned by p·θ^(−2k/rotary_dim) radians. The scalings are those of "
      "Hugging Face transformers.";

  struct Options : RotaryFrequencies {
    size_t head_dim = 0;
    std::optional<size_t> rotary_dim;
    bool interleaved = false;
  };
  static constexpr std::tuple properties{
      Property{"head_dim", &Options::head_dim, required(between(2, ops::Rotary::largest_head)),
               "Values in a head"},
      Property{"theta", &Options::theta, required(above(1)), "θ"},
      Property{"interleaved", &Options::interleaved,
               "Pair k is the values 2k and 2k + 1, not k and k + rotary_dim/2"},
      Property{"rotary_dim", &Options::rotary_dim, at_least(2),
               "Turns only this many values at the start of each head; by default all"},
      Property{"scaling", &Options::scaling, "Which pairs `factor` slows; `linear` slows all"},
      Property{"factor", &Options::factor, above(0), "How many times a scaling slows a pair"},
      Property{"original_context", &Options::original_context, at_least(1),
               "For `llama3` and `yarn`: the context before scaling"},
      Property{"low_freq_factor", &Options::low_freq_factor, above(0),
               "`llama3` fully slows the pairs with fewer turns in the original context"},
      Property{"high_freq_factor", &Options::high_freq_factor, above(0),
               "`llama3` spares the pairs with more turns"},
      Property{"beta_slow", &Options::beta_slow, above(0), "As `low_freq_factor`, for `yarn`"},
      Property{"beta_fast", &Options::beta_fast, above(0), "As `high_freq_factor`, for `yarn`"},
      Property{"truncate", &Options::truncate, "`yarn` widens its blend to whole pairs"},
      Property{"attention_factor", &Options::attention_factor, above(0),
               "Multiplies the turned values; by default 1, or 1 + ln(factor)/10 for `yarn`"},
      Property{"frequency_divisors", &Options::frequency_divisors, above(0),
               "Slows each pair by a factor of its own, as GGUF's `rope_freqs`"}};

  explicit Rotary(const Options &options)
      : head_dim{options.head_dim},
        rotary{options.of_pairs(pairs_of(options)), options.interleaved, options.gain()} {}

  void declare(Declaration &d) override {
    x = token_input(d);
    if (d.shape(x)[3] % head_dim != 0)
      fail("the width must be a multiple of head_dim = {}, but {}", head_dim, d.describe(x));
    y = d.output_like(x, InPlace::Allowed);
  }

  void forward(const Step &s) const override {
    rotary.forward(s.cpu, as_heads(s, s[x], head_dim), s.sequences(s[x]).position,
                   as_heads(s, s[y], head_dim));
  }

  void backward(const Step &s) const override {
    rotary.backward(s.cpu, as_heads(s, s.grad(y), head_dim), s.sequences(s.grad(y)).position,
                    as_heads(s, s.grad(x), head_dim));
  }

private:
  static size_t pairs_of(const Options &options) {
    const size_t turned = options.rotary_dim.value_or(options.head_dim);
    if (turned > options.head_dim)
      fail("rotary_dim = {} is more than head_dim = {}", turned, options.head_dim);
    if (turned % 2 != 0)
      fail("values are turned in pairs, so {} must be even, not {}",
           options.rotary_dim ? "rotary_dim" : "head_dim", turned);
    return turned / 2;
  }

  size_t head_dim;
  ops::Rotary rotary;
  Slot x, y;
};

template LayerType layer_type<Rotary>();

} // namespace nntrainer
