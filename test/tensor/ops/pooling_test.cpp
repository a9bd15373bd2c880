#include "nntrainer/tensor/ops/pooling.h"

#include "test/support/backends.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::test {
namespace {

constexpr size_t batch = 3;

PoolingAxis axis(size_t in, size_t window, size_t stride, size_t before = 0, size_t after = 0) {
  return {in, (in + before + after - window) / stride + 1, window, stride, before};
}

/// Tiled with and without a remainder, overlapping, with gaps, padded, and past one byte.
std::vector<PoolingGeometry> geometries() {
  std::vector<PoolingGeometry> all;
  for (size_t channels : {1, 7, 16, 35})
    for (const auto &[rows, columns] : std::initializer_list<std::pair<PoolingAxis, PoolingAxis>>{
             {axis(4, 2, 2), axis(6, 2, 2)},
             {axis(5, 2, 2), axis(7, 2, 2)},
             {axis(5, 2, 2, 0, 1), axis(5, 2, 2, 0, 1)},
             {axis(7, 3, 3), axis(9, 4, 4)},
             {axis(7, 3, 2, 1, 1), axis(6, 3, 2, 0, 1)},
             {axis(5, 3, 1, 2, 0), axis(6, 2, 2)},
             {axis(8, 2, 3), axis(9, 1, 4)},
             {axis(1, 1, 1), axis(3, 5, 1, 2, 2)},
             {axis(16, 16, 1), axis(17, 16, 1)},
             {axis(17, 17, 1), axis(18, 17, 1)}})
      all.push_back({rows, columns, channels});
  // Large enough for several tasks, whose borders fall inside samples.
  all.push_back({axis(30, 3, 2, 1, 1), axis(30, 3, 2, 1, 1), 24});
  return all;
}

/// Channels-last buffers for one geometry.
struct Images {
  explicit Images(const PoolingGeometry &g)
      : g{g}, in{batch, g.channels, g.rows.in, g.columns.in},
        out{batch, g.channels, g.rows.out, g.columns.out}, x{uniform(in.elements(), -2, 1, 1)},
        dy{uniform(out.elements(), -1, 1, 2)}, y(out.elements()), dx(in.elements()) {}

  Tensor view(GuardedBuffer &buffer) const {
    return {buffer.data(), &buffer == &x || &buffer == &dx ? in : out, DataType::FP32,
            Layout::channels_last()};
  }

  /// Offsets in x of the real cells of the window of output `index`.
  std::vector<size_t> window(size_t index) const {
    const size_t c = index % out[1], j = index / out[1] % out[3], row = index / out[1] / out[3];
    std::vector<size_t> cells;
    for (size_t r = 0; r < g.rows.window; ++r)
      for (size_t s = 0; s < g.columns.window; ++s) {
        // Cells before the first wrap around, and so fail the same test as those after the last.
        const size_t h = row % out[2] * g.rows.stride + r - g.rows.padding;
        const size_t w = j * g.columns.stride + s - g.columns.padding;
        if (h < in[2] && w < in[3])
          cells.push_back(((row / out[2] * in[2] + h) * in[3] + w) * in[1] + c);
      }
    return cells;
  }

  void run_max(Cpu &cpu) {
    const DataType type = ops::max_pool_position_type(g);
    const size_t bytes = bytes_of(type, y.size());
    std::vector<uint8_t> noted(bytes + 64, 0xab);
    const Tensor positions{noted.data(), out, type};
    ops::max_pool(cpu, g, view(x), view(y), positions);
    ops::max_pool_backward(cpu, g, positions, view(dy), view(dx));
    EXPECT_EQ(std::count(noted.begin() + bytes, noted.end(), 0xab), 64);
  }

  PoolingGeometry g;
  Shape in, out;
  GuardedBuffer x, dy, y, dx;
};

/// Sums have at most 289 terms near 1, each rounded to 6e-8, and the errors partly cancel.
constexpr double sum_tolerance = 2e-6;

class PoolingOps : public BackendTest {};

TEST_P(PoolingOps, MaxMatchesItsDefinitionAndPrefersTheFirstOfEqualCells) {
  for (const PoolingGeometry &g : geometries())
    for (bool with_ties : {false, true}) {
      Images t{g};
      for (size_t i = 0; with_ties && i < t.x.size(); ++i)
        t.x[i] = t.x[i] < -1 ? -INFINITY : std::floor(t.x[i]);
      std::vector<double> y(t.y.size()), dx(t.x.size());
      for (size_t i = 0; i < y.size(); ++i) {
        const size_t best = std::ranges::max(t.window(i), {}, [&](size_t at) { return t.x[at]; });
        y[i] = t.x[best];
        dx[best] += t.dy[i];
      }

      SCOPED_TRACE(t.in.text() + " to " + t.out.text());
      ops::max_pool(cpu, g, t.view(t.x), t.view(t.y));
      EXPECT_TRUE(near(t.y, y, 0));
      std::fill_n(t.y.data(), t.y.size(), NAN);
      t.run_max(cpu);
      EXPECT_TRUE(near(t.y, y, 0));
      EXPECT_TRUE(near(t.dx, dx, sum_tolerance));
    }
}

TEST_P(PoolingOps, MaxPassesOnNaNFromAnyCell) {
  for (size_t side : {2, 3})
    for (size_t cell = 0; cell < side * side; ++cell) {
      Images t{{axis(side, side, side), axis(side, side, side), 1}};
      t.x[cell] = NAN;
      t.run_max(cpu);
      EXPECT_TRUE(std::isnan(t.y[0]));
      EXPECT_FALSE(std::isnan(t.y[1]));
      EXPECT_EQ(t.dx[cell], t.dy[0]);
    }
}

TEST_P(PoolingOps, AverageCountsOnlyRealCells) {
  for (const PoolingGeometry &g : geometries()) {
    Images t{g};
    std::vector<double> y(t.y.size()), dx(t.x.size());
    for (size_t i = 0; i < y.size(); ++i) {
      const std::vector<size_t> cells = t.window(i);
      for (size_t at : cells) {
        y[i] += double{t.x[at]} / cells.size();
        dx[at] += double{t.dy[i]} / cells.size();
      }
    }

    ops::average_pool(cpu, g, t.view(t.x), t.view(t.y));
    ops::average_pool_backward(cpu, g, t.view(t.dy), t.view(t.dx));
    EXPECT_TRUE(near(t.y, y, sum_tolerance)) << t.in.text();
    EXPECT_TRUE(near(t.dx, dx, sum_tolerance)) << t.in.text();
  }
}

TEST_P(PoolingOps, GlobalMaxSharesItsGradientAmongEqualCells) {
  for (size_t channels : {1, 8, 19}) {
    Images t{{axis(3, 3, 1), axis(4, 4, 1), channels}};
    for (size_t i = 0; i < t.x.size(); ++i)
      t.x[i] = std::floor(t.x[i]);
    ops::max_pool(cpu, t.g, t.view(t.x), t.view(t.y));
    std::vector<double> dx(t.x.size());
    for (size_t i = 0; i < t.y.size(); ++i) {
      std::vector<size_t> ties = t.window(i);
      std::erase_if(ties, [&](size_t at) { return t.x[at] != t.y[i]; });
      for (size_t at : ties)
        dx[at] = double{t.dy[i]} / ties.size();
    }

    ops::global_max_pool_backward(cpu, t.view(t.x), t.view(t.y), t.view(t.dy), t.view(t.dx));
    // One division.
    EXPECT_TRUE(near(t.dx, dx, 1e-7));
  }
}

ON_EVERY_BACKEND(PoolingOps);

TEST(MaxPoolPositions, TakeOneByteWhereTheWindowAllows) {
  const auto type_for = [](size_t height, size_t width) {
    return ops::max_pool_position_type({axis(height, height, 1), axis(width, width, 1), 1});
  };
  EXPECT_EQ(type_for(16, 16), DataType::U8);
  EXPECT_EQ(type_for(1, 257), DataType::FP32);
  EXPECT_TRUE(fails_with([&] { type_for(4097, 4096); }, {"4097×4096", "2^24"}));
}

} // namespace
} // namespace nntrainer::test
