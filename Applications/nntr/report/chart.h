#pragma once

#include "report/html.h"
#include "report/record.h"

namespace command::report {

struct Curve {
  Key key;
  std::vector<Point> points;
  /// Whether each point is marked, where there is room.
  bool has_dots = true;
};

/// A loss that spans orders of magnitude gets a logarithmic axis.
enum class Measure { Loss, Percent };

/// What the charts of a page share.
struct Frame {
  double first_epoch, last_epoch;
  /// For a chart that has its row to itself.
  bool is_wide;
};

/// A legend and an SVG.
std::string chart(std::vector<Curve> curves, Measure measure, const Frame &frame);

} // namespace command::report
