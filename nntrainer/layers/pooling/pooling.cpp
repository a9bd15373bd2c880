#include "nntrainer/tensor/ops/pooling.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/window.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

enum class PoolingKind { Max, Average, GlobalMax, GlobalAverage };
constexpr auto names_of(PoolingKind) {
  return choices("max", "average", "global_max", "global_average");
}

/// What the 1-D and 2-D layers share. Without a `pool_size`, the window's size is 0.
class Pooling : public Layer {
public:
  struct KindOption {
    PoolingKind pooling = PoolingKind::Max;
  };
  static constexpr Property kind_property{
      "pooling", &KindOption::pooling, required(),
      "`max` sends the gradient to the first maximum, and `global_max` shares it among equal ones"};

  Pooling(PoolingKind kind, const Window &window) : kind{kind}, window{window} {}

  void declare(Declaration &d) override {
    const LayoutNeed layout =
        kind == PoolingKind::GlobalAverage ? any_layout : Layout::channels_last();
    x = d.input(layout);
    const Shape in = d.shape(x);
    geometry =
        kind == PoolingKind::Max || kind == PoolingKind::Average ? slide_over(in) : cover(in);
    y = d.output({in[0], in[1], geometry.rows.out, geometry.columns.out}, layout);

    if (kind == PoolingKind::Max) {
      positions = d.saved_like(y, ops::max_pool_position_type(geometry));
      d.is_max_pooling(geometry);
    }
    if (kind == PoolingKind::GlobalMax) {
      d.keep_exact(x);
      d.keep_exact(y);
    }
  }

  void forward(const Step &s) const final {
    switch (kind) {
    case PoolingKind::Max:
    case PoolingKind::GlobalMax:
      return ops::max_pool(s.cpu, geometry, s[x], s[y], s[positions]);
    case PoolingKind::Average:
      return ops::average_pool(s.cpu, geometry, s[x], s[y]);
    case PoolingKind::GlobalAverage:
      return ops::sum(s.cpu, s[x], s[y], share_of_pixel());
    }
  }

  void backward(const Step &s) const final {
    switch (kind) {
    case PoolingKind::Max:
      return ops::max_pool_backward(s.cpu, geometry, s[positions], s.grad(y), s.grad(x));
    case PoolingKind::Average:
      return ops::average_pool_backward(s.cpu, geometry, s.grad(y), s.grad(x));
    case PoolingKind::GlobalMax:
      return ops::global_max_pool_backward(s.cpu, s[x], s[y], s.grad(y), s.grad(x));
    case PoolingKind::GlobalAverage:
      return ops::scale(s.cpu, s.grad(y), share_of_pixel(), s.grad(x));
    }
  }

protected:
  Slot x;

private:
  PoolingGeometry slide_over(const Shape &in) const {
    if (window.size[1] == 0)
      fail("{} pooling needs pool_size", Value<PoolingKind>::print(kind));
    const Placement placed = window.place({in[2], in[3]});
    const auto along = [&](size_t axis, size_t padding) {
      const PoolingAxis a{in[2 + axis], placed.output[axis], window.size[axis], window.stride[axis],
                          padding};
      if (a.padding >= a.window || (a.out - 1) * a.stride >= a.padding + a.in)
        fail("a window would hold nothing but padding; keep the padding below the pool_size of {}",
             a.window);
      return a;
    };
    return {along(0, placed.top), along(1, placed.left), in[1]};
  }

  PoolingGeometry cover(const Shape &in) const {
    if (window.stride != Extent{1, 1} || window.padding.sides != Padding<2>{}.sides)
      fail("{} pooling covers the whole input; leave out stride and padding",
           Value<PoolingKind>::print(kind));
    return {{in[2], 1, in[2], 1, 0}, {in[3], 1, in[3], 1, 0}, in[1]};
  }

  float share_of_pixel() const {
    return 1 / static_cast<float>(geometry.rows.in * geometry.columns.in);
  }

  PoolingKind kind;
  Window window;
  PoolingGeometry geometry{};
  Slot y, positions;
};

class Pooling2d final : public Pooling {
public:
  static constexpr std::string_view type = "pooling2d";
  static constexpr std::string_view summary =
      "The maximum or the mean of each window over h and w, for each channel. Padding takes no "
      "part: a mean divides by the number of real cells. A window that holds NaN gives NaN. The "
      "global kinds turn c:h:w into c:1:1.";

  struct Options : KindOption {
    std::optional<Extent> pool_size;
    Extent stride{1, 1};
    Padding<2> padding;
  };
  static constexpr std::tuple properties{
      kind_property,
      Property{"pool_size", &Options::pool_size, at_least(1),
               "Height and width of the window; needed unless global"},
      Property{"stride", &Options::stride, at_least(1),
               "Steps between windows; it does not follow `pool_size`"},
      Property{"padding", &Options::padding, "How far windows reach beyond the input"}};

  explicit Pooling2d(const Options &options)
      : Pooling{options.pooling,
                {.size = options.pool_size.value_or(Extent{}),
                 .stride = options.stride,
                 .padding = options.padding}} {}
};

class Pooling1d final : public Pooling {
public:
  static constexpr std::string_view type = "pooling1d";
  static constexpr std::string_view summary = "`pooling2d` along w alone, for an input of c:1:w.";

  struct Options : KindOption {
    std::optional<size_t> pool_size;
    size_t stride = 1;
    Padding<1> padding;
  };
  static constexpr std::tuple properties{
      kind_property,
      Property{"pool_size", &Options::pool_size, at_least(1),
               "Width of the window; needed unless global"},
      Property{"stride", &Options::stride, at_least(1),
               "Step between windows; it does not follow `pool_size`"},
      Property{"padding", &Options::padding, "How far windows reach beyond the input"}};

  explicit Pooling1d(const Options &options)
      : Pooling{options.pooling,
                {.size = {1, options.pool_size.value_or(0)},
                 .stride = {1, options.stride},
                 .padding = along_width(options.padding)}} {}

  void declare(Declaration &d) override {
    Pooling::declare(d);
    if (d.shape(x)[2] != 1)
      fail("takes an input of c:1:w, but {}; use pooling2d", d.describe(x));
  }
};

template LayerType layer_type<Pooling2d>();
template LayerType layer_type<Pooling1d>();

} // namespace nntrainer
