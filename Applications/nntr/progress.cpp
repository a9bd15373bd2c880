#include "progress.h"

#include "text.h"

#include <fmt/core.h>

#include <algorithm>

namespace command {
namespace {

using namespace std::chrono_literals;

constexpr auto bar_interval = 100ms;
constexpr auto line_interval = 10s;
constexpr size_t widest_bar = 30;
/// What the text beside the bar may need, so that the bar does not change its size.
constexpr size_t text_width = 66;

double samples_so_far(const nntr::StepReport &step) {
  return static_cast<double>(step.epoch - 1) * step.samples + step.samples_done;
}

std::string bar(double fraction, size_t width) {
  const auto filled = static_cast<size_t>(fraction * width);
  return fmt::format("[{:<{}}]", std::string(filled, '#'), width);
}

} // namespace

bool Progress::is_due(Clock::time_point now) {
  if (now - shown < (on_terminal ? bar_interval : line_interval))
    return false;
  shown = now;
  return true;
}

void Progress::show_preparation() {
  const Clock::time_point now = Clock::now();
  ++prepared_batches;
  if (first || !is_due(now))
    return;
  const std::string text =
      fmt::format("preparing the data: batch {}, {} so far", prepared_batches,
                  as_clock(std::chrono::duration<double>(now - started).count()));
  if (on_terminal)
    show_status(text.substr(0, terminal_width() - 1));
  else
    note(text);
}

void Progress::show(const nntr::StepReport &step) {
  const Clock::time_point now = Clock::now();
  if (!first) {
    first = step;
    started = shown = now;
  }
  if (!is_due(now))
    return;

  const double seconds = std::chrono::duration<double>(now - started).count();
  const double rate = (samples_so_far(step) - samples_so_far(*first)) / seconds;
  const double samples_left =
      static_cast<double>(step.epochs) * step.samples - samples_so_far(step);
  const double fraction = static_cast<double>(step.samples_done) / step.samples;

  const std::string epoch = fmt::format("epoch {}/{}", step.epoch, step.epochs);
  const std::string figures =
      fmt::format("{:3.0f}%  loss {:#.4g}  {:.{}f} samples/s  {} left", 100 * fraction, step.loss,
                  rate, rate < 100 ? 1 : 0, as_clock(samples_left / rate));
  if (!on_terminal)
    return note(epoch + " " + figures);

  // A line that reached the last column would wrap, and could not be drawn over.
  const size_t columns = terminal_width() - 1;
  const size_t width = std::clamp(columns, text_width + 1, text_width + widest_bar) - text_width;
  show_status(fmt::format("{} {} {}", epoch, bar(fraction, width), figures).substr(0, columns));
}

} // namespace command
