#include "nntrainer/tensor/ops/convolution_gather.h"

#include "nntrainer/tensor/ops/matmul_blocks.h"

namespace nntrainer::ops::convolution {
namespace {

/// With fewer channels than this, a row of one channel is a longer copy than a pixel.
constexpr size_t few_channels = 8;

/// One tap of `count` neighbouring windows, of which only `inside` find it in the image.
struct TapRow {
  const float *from; ///< of the first one inside
  size_t from_step;
  Range inside;
  size_t count, channels;
};

void copy_by_pixel(const TapRow &row, float *to, size_t to_step) {
  for (size_t j = 0; j < row.count; ++j, to += to_step)
    if (row.inside.contains(j))
      std::copy_n(row.from + (j - row.inside.begin) * row.from_step, row.channels, to);
    else
      std::fill_n(to, row.channels, 0.f);
}

/// The rest is zero already.
void copy_by_channel(const TapRow &row, float *to, size_t to_step) {
  to += row.inside.begin;
  for (size_t c = 0; c < row.channels; ++c, to += to_step)
    if (row.from_step == 1)
      std::copy_n(row.from, row.inside.size(), to);
    else
#pragma GCC unroll 4
      for (size_t j = 0; j < row.inside.size(); ++j)
        to[j] = row.from[j * row.from_step + c];
}

} // namespace

WindowParts::WindowParts(size_t taps, size_t channels, size_t most)
    : taps{taps}, channels{channels},
      tap_parts{divide_up(taps, std::max<size_t>(most / channels, 1))},
      channel_parts{divide_up(channels, most)} {}

Lookahead Windows::lookahead(Range results) const {
  if (results.size() < columns.results || taps() == 0)
    return {};
  const auto line_of = [&](size_t result, bool lowest) {
    const size_t row = result / columns.results;
    const ptrdiff_t line =
        rows.source(row % rows.results, lowest == (rows.tap_advance > 0) ? rows.taps - 1 : 0);
    return row / rows.results * from.height +
           std::clamp<ptrdiff_t>(line, 0, static_cast<ptrdiff_t>(from.height) - 1);
  };
  const size_t first = line_of(results.begin, false), last = line_of(results.end - 1, true);
  const size_t length = from.width * from.channels;
  return {from.data + first * length, last + 1 - first, length, length};
}

MatrixView Windows::gather(Range results, const WindowPart &part, size_t first_channel,
                           float *memory) const {
  const size_t channels = part.channels.size();
  const bool by_channel = channels < few_channels;
  const MatrixView matrix = by_channel ? MatrixView{memory, 1, odd_lines(results.size())}
                                       : MatrixView{memory, odd_lines(part.size()), 1};
  if (by_channel)
    std::fill_n(memory, part.size() * matrix.column_step, 0.f);

  for (size_t tap = part.taps.begin; tap < part.taps.end; ++tap) {
    const size_t r = tap / columns.taps, s = tap % columns.taps;
    const Range rows_inside = rows.results_inside(r), columns_inside = columns.results_inside(s);
    float *to = memory + (tap - part.taps.begin) * channels * matrix.column_step;
    for_each_row(results, [&](size_t image, size_t i, Range js, size_t done) {
      TapRow row{from.data, columns.advance * from.channels, {0, 0}, js.size(), channels};
      const size_t begin = std::max(js.begin, columns_inside.begin),
                   end = std::min(js.end, columns_inside.end);
      if (rows_inside.contains(i) && begin < end) {
        row.inside = {begin - js.begin, end - js.begin};
        row.from = from.at(image, rows.source(i, r), columns.source(begin, s)) + first_channel +
                   part.channels.begin;
      }
      if (by_channel)
        copy_by_channel(row, to + done, matrix.column_step);
      else
        copy_by_pixel(row, to + done * matrix.row_step, matrix.row_step);
    });
  }
  return matrix;
}

} // namespace nntrainer::ops::convolution
