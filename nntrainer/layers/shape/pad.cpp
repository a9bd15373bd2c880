#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/window.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {
namespace {

/// One padded axis, as runs of output cells that copy input cells. Run 0 is the whole input, and
/// each further one is a single reflected cell.
struct PaddedAxis {
  size_t axis, length, before, after;

  size_t runs() const { return 1 + before + after; }
  size_t padded() const { return before + length + after; }

  Tensor source(const Tensor &in, size_t run) const {
    return run == 0 ? in : in.slice(axis, run <= before ? run : length - 1 - (run - before), 1);
  }

  Tensor target(const Tensor &out, size_t run) const {
    if (run == 0)
      return out.slice(axis, before, length);
    return out.slice(axis, run <= before ? before - run : length - 1 + run, 1);
  }

  void clear_borders(Cpu &cpu, const Tensor &out) const {
    ops::fill(cpu, 0, out.slice(axis, 0, before));
    ops::fill(cpu, 0, out.slice(axis, before + length, after));
  }
};

} // namespace

enum class PadMode { Zero, Reflect };
constexpr auto names_of(PadMode) { return choices("zero", "reflect"); }

class Pad final : public Layer {
public:
  static constexpr std::string_view type = "pad";
  static constexpr std::string_view summary = "Adds a border to h and w.";

  struct Options {
    Padding<2> padding;
    PadMode mode = PadMode::Zero;
  };
  static constexpr std::tuple properties{
      Property{"padding", &Options::padding, required(),
               "The border's widths; `same` is refused, as there is no window"},
      Property{"mode", &Options::mode,
               "`reflect` mirrors about the edge cell, so a, b, c padded by 1 is b, a, b, c, b; "
               "the border must be narrower than the input"}};

  explicit Pad(const Options &options)
      : padding{options.padding}, reflects{options.mode == PadMode::Reflect} {}

  void declare(Declaration &d) override {
    if (padding.kind == Padding<2>::Kind::Same)
      fail("padding = same needs a window; give numbers, such as 1,1");
    x = d.input(any_layout);
    const Shape in = d.shape(x);
    rows = {2, in[2], padding.sides[0], padding.sides[1]};
    columns = {3, in[3], padding.sides[2], padding.sides[3]};
    for (const PaddedAxis &a : {rows, columns})
      if (reflects && std::max(a.before, a.after) >= a.length)
        fail("can reflect at most {} along axis {}, not {}: {}", count_of(a.length - 1, "cell"),
             a.axis, std::max(a.before, a.after), d.describe(x));
    y = d.output({in[0], in[1], rows.padded(), columns.padded()}, any_layout);
  }

  void forward(const Step &s) const override {
    if (!reflects) {
      rows.clear_borders(s.cpu, s[y]);
      columns.clear_borders(s.cpu, rows.target(s[y], 0));
    }
    for_each_block(s[x], s[y],
                   [&](const Tensor &in, const Tensor &out, bool) { ops::copy(s.cpu, in, out); });
  }

  void backward(const Step &s) const override {
    for_each_block(s.grad(x), s.grad(y), [&](const Tensor &dx, const Tensor &dy, bool is_middle) {
      ops::copy(s.cpu, dy, dx, is_middle ? ops::Write::Overwrite : ops::Write::Add);
    });
  }

private:
  /// Calls `visit(part of in, its copy in out, is_middle)`, starting with the middle.
  void for_each_block(const Tensor &in, const Tensor &out, const auto &visit) const {
    for (size_t i = 0; i < (reflects ? rows.runs() : 1); ++i)
      for (size_t j = 0; j < (reflects ? columns.runs() : 1); ++j)
        visit(columns.source(rows.source(in, i), j), columns.target(rows.target(out, i), j),
              i + j == 0);
  }

  Padding<2> padding;
  bool reflects;
  PaddedAxis rows{}, columns{};
  Slot x, y;
};

template LayerType layer_type<Pad>();

} // namespace nntrainer
