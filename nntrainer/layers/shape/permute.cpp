#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/elementwise.h"

#include <algorithm>

namespace nntrainer {

class Permute : public Layer {
public:
  static constexpr std::string_view type = "permute";
  static constexpr std::string_view summary =
      "Reorders the axes c, h and w: `direction = 2,3,1` turns c:h:w into h:w:c.";

  struct Options {
    std::array<size_t, 3> direction{};
  };
  static constexpr std::tuple properties{
      Property{"direction", &Options::direction, required(between(1, 3)),
               "The input axes that become the output's axes 1, 2 and 3"}};

  explicit Permute(Options options) : order{options.direction} {}

  void declare(Declaration &d) override {
    if (!std::ranges::is_permutation(order, std::array{1u, 2u, 3u}))
      fail("direction must name each of the axes 1, 2 and 3 once, not {}",
           Value<decltype(order)>::print(order));
    x = d.input(any_layout);
    y = d.output(permuted(Tensor{nullptr, d.shape(x)}).shape());
  }

  void forward(const Step &s) const override { ops::copy(s.cpu, permuted(s[x]), s[y]); }

  void backward(const Step &s) const override { ops::copy(s.cpu, s.grad(y), permuted(s.grad(x))); }

private:
  Tensor permuted(const Tensor &in) const { return in.permuted({0, order[0], order[1], order[2]}); }

  std::array<size_t, 3> order;
  Slot x, y;
};

class Transpose final : public Permute {
public:
  static constexpr std::string_view type = "transpose";
  static constexpr std::string_view summary = "Exchanges c and h: c:h:w becomes h:c:w.";

  struct Options {};
  static constexpr std::tuple<> properties{};

  Transpose() : Permute{{.direction = {2, 1, 3}}} {}
};

class ChannelShuffle final : public Layer {
public:
  static constexpr std::string_view type = "channel_shuffle";
  static constexpr std::string_view summary =
      "Interleaves g equal groups of an axis of length n: output position j·g + i is input "
      "position i·(n/g) + j. It has no weights, so the keys for them have no effect.";

  struct Options : WeightOptions {
    size_t split_number = 0;
    size_t axis = 1;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{Property{"split_number", &Options::split_number, required(at_least(1)),
                          "g, which divides n"},
                 Property{"axis", &Options::axis, between(1, 3), "The axis to shuffle"}},
      weight_properties);

  explicit ChannelShuffle(const Options &options)
      : groups{options.split_number}, axis{options.axis} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    if (d.shape(x)[axis] % groups != 0)
      fail("split_number {} must divide the length {} of axis {}: {}", groups, d.shape(x)[axis],
           axis, d.describe(x));
    y = d.output_like(x);
  }

  void forward(const Step &s) const override { interleave(s.cpu, groups, s[x], s[y]); }

  void backward(const Step &s) const override {
    interleave(s.cpu, s[x].size(axis) / groups, s.grad(y), s.grad(x));
  }

private:
  void interleave(Cpu &cpu, size_t parts, const Tensor &from, const Tensor &to) const {
    ops::copy(cpu, from.split_axis(axis, parts).swapped(axis, axis + 1),
              to.split_axis(axis, to.size(axis) / parts));
  }

  size_t groups, axis;
  Slot x, y;
};

template LayerType layer_type<Permute>();
template LayerType layer_type<Transpose>();
template LayerType layer_type<ChannelShuffle>();

} // namespace nntrainer
