#include "nntrainer/layers/language/tokens.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

class PositionEmbedding final : public Layer {
public:
  static constexpr std::string_view type = "position_embedding";
  static constexpr std::string_view summary =
      "Adds to each token of 1:T:w the row of `weight` [max_positions, w] for its position. "
      "A second input of 1:1:T may give the positions.";

  struct Options {
    size_t max_positions = 0;
    Initializer weight_initializer = Initializer::XavierUniform;
  };
  static constexpr std::tuple properties{
      Property{"max_positions", &Options::max_positions, required(at_least(1)),
               "The longest sequence"},
      Property{"weight_initializer", &Options::weight_initializer, "How the weight starts"}};

  explicit PositionEmbedding(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    x = token_input(d);
    check_length(d.shape(x)[2]);
    positions = optional_positions(d, 1, x, options.max_positions);
    y = d.output_like(x, InPlace::Allowed);
    d.passes_gradient(y, x);
    table = d.weight({.name = "weight",
                      .shape = {options.max_positions, d.shape(x)[3]},
                      .initializer = options.weight_initializer});
  }

  void forward(const Step &s) const override {
    if (positions) {
      for (size_t token = 0; token < s[positions].elements(); ++token)
        ops::add(s.cpu, s[x].rows().at(0, token), s[table].at(0, position_of(s, token)),
                 s[y].rows().at(0, token));
      return;
    }
    const auto [count, length, position] = s.sequences(s[x]);
    check_length(position + length);
    const Shape shape{count, length, s[x].size(3)};
    ops::add(s.cpu, s[x].reshaped(shape), s[table].slice(0, position, length),
             s[y].reshaped(shape));
  }

  void backward(const Step &s) const override {
    const Tensor &dy = s.grad(y);
    if (const Tensor &d_table = s.grad(table); d_table && positions) {
      ops::fill(s.cpu, 0, d_table);
      for (size_t token = 0; token < s[positions].elements(); ++token)
        ops::copy(s.cpu, dy.rows().at(0, token), d_table.at(0, position_of(s, token)),
                  ops::Write::Add);
    } else if (d_table) {
      const size_t length = dy.size(2);
      ops::sum(s.cpu, dy, d_table.slice(0, 0, length));
      ops::fill(s.cpu, 0, d_table.slice(0, length, options.max_positions - length));
    }
    if (s.grad(x))
      ops::copy(s.cpu, dy, s.grad(x));
  }

private:
  size_t position_of(const Step &s, size_t token) const {
    const float position = s[positions].data()[token];
    if (!(position >= 0 && position < static_cast<double>(options.max_positions)))
      fail("position {} is outside max_positions = {}", position, options.max_positions);
    return static_cast<size_t>(position);
  }

  void check_length(size_t tokens) const {
    if (tokens > options.max_positions)
      fail("a sequence of {} tokens is longer than max_positions = {}", tokens,
           options.max_positions);
  }

  Options options;
  Slot x, positions, y, table;
};

template LayerType layer_type<PositionEmbedding>();

} // namespace nntrainer
