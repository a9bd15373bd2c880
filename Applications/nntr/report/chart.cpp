#include "report/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace command::report {
namespace {

constexpr double narrow = 520, wide = 900, height = 290;
constexpr double left = 52, top = 12, bottom = height - 42, right_margin = 14;
constexpr double most_ticks = 6, most_finely_ticked_decades = 3;
constexpr size_t most_dots = 60, most_points = 2000;

struct Axis {
  double low, high;
  double step; ///< between ticks; of the exponent if `is_log`, like the other two
  bool is_log = false;

  double fraction(double value) const {
    return ((is_log ? std::log10(value) : value) - low) / (high - low);
  }

  std::vector<double> ticks() const {
    constexpr double rounding = 1e-6;
    std::vector<double> values;
    if (is_log && high - low <= most_finely_ticked_decades) {
      for (auto power = static_cast<int>(std::floor(low)); power < high; ++power)
        for (double factor : {1, 2, 5})
          values.push_back(factor * std::pow(10, power));
      std::erase_if(values, [&](double tick) { return fraction(tick) < 0 || fraction(tick) > 1; });
      return values;
    }
    for (auto i = std::llround(std::ceil(low / step - rounding)); i <= high / step + rounding; ++i)
      values.push_back(is_log ? std::pow(10, i * step) : i * step);
    return values;
  }
};

/// 1, 2 or 5 times a power of ten, of which `range` holds at most `count`.
double round_step(double range, double count) {
  const double power = std::pow(10, std::floor(std::log10(range / count)));
  for (double factor : {1, 2, 5})
    if (range / (factor * power) <= count)
      return factor * power;
  return 10 * power;
}

Axis widened_to_ticks(double low, double high, double step) {
  return {std::floor(low / step) * step, std::ceil(high / step) * step, step};
}

Axis value_axis(const std::vector<Curve> &curves, Measure measure) {
  double low = INFINITY, high = -low;
  for (const Curve &curve : curves)
    for (const Point &point : curve.points) {
      low = std::min(low, point.y);
      high = std::max(high, point.y);
    }

  constexpr double widest_linear_ratio = 30;
  if (measure == Measure::Loss && low > 0 && high > widest_linear_ratio * low) {
    Axis axis{std::log10(low / 1.2), std::log10(high * 1.2), 0, true};
    axis.step = std::ceil((axis.high - axis.low) / most_ticks);
    return axis;
  }
  // A level curve needs some range too.
  if (measure == Measure::Percent && (high == low || curves.front().points.size() == 1))
    return {0, 100, 20};
  if (const double least = high == 0 ? 1 : std::abs(high) / 1000; high - low < least)
    high += least;
  return widened_to_ticks(low, high, round_step(high - low, most_ticks));
}

class Plot {
public:
  Plot(const std::vector<Curve> &curves, Measure measure, const Frame &frame)
      : width{frame.is_wide ? wide : narrow}, epochs{frame.first_epoch, frame.last_epoch},
        values{value_axis(curves, measure)}, unit{measure == Measure::Percent ? "%" : ""} {
    const double range = epochs.high - epochs.low;
    epochs.step = std::max(round_step(range, 10), range >= 2 ? 1. : 0.);
  }

  const double width, right = width - right_margin;

  std::string axes() const {
    std::string svg;
    for (double value : values.ticks())
      svg += fmt::format(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/>)"
                         R"(<text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:.5g}{5}</text>)",
                         left, y(value), right, left - 8, value, unit);
    for (double epoch : epochs.ticks())
      svg += fmt::format(R"(<path class="axis" d="M{0:.1f} {1}v4"/>)"
                         R"(<text x="{0:.1f}" y="{2}" text-anchor="middle">{3:.8g}</text>)",
                         x(epoch), bottom, bottom + 18, epoch);
    return svg + fmt::format(R"(<path class="axis" d="M{} {}H{}"/>)"
                             R"(<text x="{}" y="{}" text-anchor="middle">epochs{}</text>)",
                             left, bottom, right, (left + right) / 2, height - 4,
                             values.is_log ? " (the loss is on a logarithmic scale)" : "");
  }

  std::string draw(const Curve &curve) const {
    const size_t count = curve.points.size(), stride = count / most_points + 1;
    std::string line, dots;
    for (size_t i = (count - 1) % stride; i < count; i += stride) {
      const auto [epoch, value] = curve.points[i];
      line += fmt::format("{:.1f},{:.1f} ", x(epoch), y(value));
      if (count == 1 || (curve.has_dots && count <= most_dots))
        dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5">)"
                            "<title>{}, epoch {:.8g}: {:#.4g}{}</title></circle>",
                            x(epoch), y(value), curve.key.label, epoch, value, unit);
    }
    return fmt::format("\n<g class=\"{}\"><polyline points=\"{}\"/>{}</g>", curve.key.style, line,
                       dots);
  }

private:
  double x(double epoch) const { return std::lerp(left, right, epochs.fraction(epoch)); }
  double y(double value) const { return std::lerp(bottom, top, values.fraction(value)); }

  Axis epochs, values;
  const char *unit;
};

} // namespace

std::string chart(std::vector<Curve> curves, Measure measure, const Frame &frame) {
  for (Curve &curve : curves)
    std::erase_if(curve.points, [](const Point &point) { return !std::isfinite(point.y); });
  std::erase_if(curves, [](const Curve &curve) { return curve.points.empty(); });
  if (curves.empty())
    return R"(<p class="remark">This run has nothing to draw yet.</p>)";

  const Plot plot{curves, measure, frame};
  std::vector<Key> keys;
  std::string svg = plot.axes();
  for (const Curve &curve : curves) {
    keys.push_back(curve.key);
    svg += plot.draw(curve);
  }
  return legend(keys) +
         fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} by epoch">{}</svg>)",
                     plot.width, height, measure == Measure::Loss ? "Loss" : "Accuracy", svg);
}

} // namespace command::report
