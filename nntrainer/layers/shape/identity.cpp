#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Identity final : public PlainLayer {
public:
  static constexpr std::string_view type = "identity";
  static constexpr std::string_view summary = "Output i is input i, for any number of inputs.";

  void declare(Declaration &d) override {
    do {
      const Slot x = d.input(any_layout);
      paths.push_back({x, d.output_view(x, d.shape(x))});
    } while (paths.size() < d.input_count());
  }

  void forward(const Step &s) const override {
    for (const auto &[x, y] : paths)
      ops::copy(s.cpu, s[x], s[y]);
  }

  void backward(const Step &s) const override {
    for (const auto &[x, y] : paths)
      if (s.grad(x))
        ops::copy(s.cpu, s.grad(y), s.grad(x));
  }

private:
  struct Path {
    Slot x, y;
  };
  std::vector<Path> paths;
};

class MultiOut : public PlainLayer {
public:
  static constexpr std::string_view type = "multiout";
  static constexpr std::string_view summary =
      "Has as many outputs as other layers read, each equal to the input. No model needs it: any "
      "output may have several readers.";

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    while (copies.size() < d.outputs_read())
      copies.push_back(d.output_view(x, d.shape(x)));
    // A sum of several gradients is none of them.
    if (copies.size() > 1)
      d.passes_gradient(Slot{}, x);
  }

  void forward(const Step &s) const override {
    for (Slot y : copies)
      ops::copy(s.cpu, s[x], s[y]);
  }

  void backward(const Step &s) const override {
    for (Slot y : copies)
      ops::copy(s.cpu, s.grad(y), s.grad(x),
                y == copies[0] ? ops::Write::Overwrite : ops::Write::Add);
  }

private:
  Slot x;
  std::vector<Slot> copies;
};

class OutputAlias final : public MultiOut {
public:
  static constexpr std::string_view type = "output";
  static constexpr std::string_view summary = "An older name of `multiout`.";
};

template LayerType layer_type<Identity>();
template LayerType layer_type<MultiOut>();
template LayerType layer_type<OutputAlias>();

} // namespace nntrainer
