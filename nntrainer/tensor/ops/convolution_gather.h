#pragma once

#include "nntrainer/tensor/ops/convolution_method.h"
#include "nntrainer/tensor/ops/convolution_sweep.h"

#include <algorithm>

namespace nntrainer::ops::convolution {

/// A part of every window: some channels of some taps, which are numbered row by row.
struct WindowPart {
  Range taps, channels;

  size_t size() const { return taps.size() * channels.size(); }
};

/// Windows cut into parts of at most `most` values: whole taps, or else pieces of one that start at
/// an even channel. `most` is even if it is below the number of channels.
class WindowParts {
public:
  WindowParts(size_t taps, size_t channels, size_t most);

  size_t count() const { return tap_parts * channel_parts; }
  WindowPart operator[](size_t index) const {
    const Range pairs = share_of(divide_up(channels, 2), index % channel_parts, channel_parts);
    return {share_of(taps, index / channel_parts, tap_parts),
            {2 * pairs.begin, std::min(2 * pairs.end, channels)}};
  }

private:
  size_t taps, channels, tap_parts, channel_parts;
};

/// The windows of the results of one phase, which are numbered by image, row and column.
struct Windows {
  Images from;
  Sweep rows, columns;

  size_t count() const { return from.count * rows.results * columns.results; }
  size_t taps() const { return rows.taps * columns.taps; }

  /// Calls `visit(image, i, js, done)` for each row of results that `results` touches, where `js`
  /// are its columns and `done` counts the results before them.
  template <class Visit> void for_each_row(Range results, const Visit &visit) const {
    const size_t row = results.begin / columns.results;
    size_t image = row / rows.results, i = row % rows.results, j = results.begin % columns.results;
    for (size_t done = 0; done < results.size(); j = 0) {
      const Range js{j, std::min(columns.results, j + results.size() - done)};
      visit(image, i, js, done);
      done += js.size();
      if (++i == rows.results) {
        i = 0;
        ++image;
      }
    }
  }

  /// The lines of the source that these results read, unless they would use little of them.
  Lookahead lookahead(Range results) const;

  /// Copies a part of some windows to `memory`, as a matrix with a row for each. The part's
  /// channels count from `first_channel`.
  MatrixView gather(Range results, const WindowPart &part, size_t first_channel,
                    float *memory) const;
};

} // namespace nntrainer::ops::convolution
