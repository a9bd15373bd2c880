#include "report/page.h"

#include "report/chart.h"
#include "report/style.h"

#include <fmt/format.h>

#include <cmath>

namespace command::report {
namespace {

std::string loss_text(const nntr::Metrics &metrics) { return fmt::format("{:#.4g}", metrics.loss); }

std::string accuracy_text(const nntr::Metrics &metrics) {
  return fmt::format("{:.2f}%", 100 * metrics.accuracy.value_or(0));
}

std::string heading(const Record &record) {
  std::string facts;
  const auto add = [&](std::string_view name, const std::vector<std::string> &values) {
    if (!values.empty())
      facts += fmt::format("<dt>{}</dt><dd>{}</dd>", name,
                           escaped(fmt::format("{}", fmt::join(values, ", "))));
  };
  add("Training data", record.train.paths);
  add("Validation data", record.valid.paths);
  add("Test data", record.test.paths);
  if (record.end)
    add("Saved", record.end->saved);
  add("Run by", {fmt::format("nntr {}", nntr::version()), record.machine});

  const bool is_whole = record.end && record.end->end != nntr::TrainReport::End::Interrupted;
  std::string html = fmt::format(
      R"(<header><p class="remark">Training report</p><h1><bdi>{}</bdi> <span class="badge{}">{})"
      "</span></h1><dl>{}</dl></header>\n",
      escaped(record.request.model), is_whole ? "" : " unfinished",
      record.end ? as_text(record.end->end) : "Failed", facts);
  if (!record.end)
    html += fmt::format(R"(<p class="notice">{}</p>)", escaped(record.failure));
  for (const std::string &warning : record.warnings)
    html += fmt::format(R"(<p class="notice">Warning: {}</p>)", escaped(warning));
  return html;
}

std::string figures(const Record &record) {
  std::string html;
  const auto add = [&](const std::string &label, const std::string &value) {
    html += fmt::format("<div><b>{}</b>{}</div>", value, label);
  };
  const auto add_scores = [&](const std::string &role, const nntr::Metrics &metrics) {
    if (metrics.accuracy)
      add(role + " accuracy", accuracy_text(metrics));
    add(role + " loss", loss_text(metrics));
  };
  if (record.end && record.end->test)
    add_scores("test", *record.end->test);
  else if (!record.epochs.empty() && record.epochs.back().valid)
    add_scores("validation", *record.epochs.back().valid);
  else if (!record.epochs.empty())
    add_scores("training", record.epochs.back().train);

  const size_t epochs = record.end              ? record.end->epochs_done
                        : record.epochs.empty() ? 0
                                                : record.epochs.back().epoch;
  add(epochs == 1 ? "epoch done" : "epochs done", with_commas(epochs));
  add("run time",
      record.seconds < 60 ? fmt::format("{:.1f} s", record.seconds) : as_clock(record.seconds));
  add("parameters", with_commas(record.summary.parameters));
  add("memory to train", as_bytes(record.summary.training_bytes.value_or(0)));
  return R"(<div class="figures">)" + html + "</div>\n";
}

std::string curves(const Record &record) {
  const Key trained{"train", "training, mean of the epoch"}, validated{"valid", "validation"};
  const Curve steps{{"steps", "steps"}, record.steps.points(), false};
  Curve loss{trained}, valid_loss{validated}, accuracy{trained}, valid_accuracy{validated};
  const auto add = [](double epoch, const nntr::Metrics &metrics, Curve &losses, Curve &shares) {
    losses.points.push_back({epoch, metrics.loss});
    if (metrics.accuracy)
      shares.points.push_back({epoch, 100 * *metrics.accuracy});
  };
  for (const nntr::EpochReport &epoch : record.epochs) {
    add(epoch.epoch, epoch.train, loss, accuracy);
    if (epoch.valid)
      add(epoch.epoch, *epoch.valid, valid_loss, valid_accuracy);
  }

  Frame frame{INFINITY, 0, accuracy.points.empty()};
  for (const auto &points : {steps.points, loss.points})
    for (const Point &point : points) {
      frame.first_epoch = std::min(frame.first_epoch, std::ceil(point.x) - 1);
      frame.last_epoch = std::max(frame.last_epoch, point.x);
    }
  std::string html =
      card("loss", "Loss", "", chart({steps, loss, valid_loss}, Measure::Loss, frame));
  if (!accuracy.points.empty())
    html +=
        card("accuracy", "Accuracy",
             record.summary.outputs.front().holds_classes
                 ? ""
                 : "How often the largest output is the right one. For a regression, ignore it.",
             chart({accuracy, valid_accuracy}, Measure::Percent, frame));
  return R"(<div class="charts">)" + html + "</div>\n";
}

std::string epoch_table(std::span<const nntr::EpochReport> epochs) {
  constexpr size_t most_rows = 1000;
  if (epochs.empty())
    return "";
  std::vector<Row> rows{{"Epoch"}};
  const auto add = [&](const nntr::Metrics &metrics, const std::string &role) {
    const auto add_cell = [&](const std::string &heading, const std::string &value) {
      if (rows.size() == 2)
        rows[0].push_back(role + heading);
      rows.back().push_back(value);
    };
    add_cell(" loss", loss_text(metrics));
    if (metrics.accuracy)
      add_cell(" accuracy", accuracy_text(metrics));
  };
  for (const nntr::EpochReport &epoch : epochs.last(std::min(epochs.size(), most_rows))) {
    rows.push_back({std::to_string(epoch.epoch)});
    add(epoch.train, "Training");
    if (epoch.valid)
      add(*epoch.valid, "Validation");
    rows.back().push_back(fmt::format("{:.2f}", epoch.seconds));
  }
  rows[0].emplace_back("Seconds");
  return folded(epochs.size() > most_rows
                    ? fmt::format("The last {} epochs", with_commas(most_rows))
                    : "Every epoch of this run",
                table(rows, 1));
}

} // namespace

std::string page(const Record &record) {
  const std::string details =
      epoch_table(record.epochs) +
      folded("The model's description", "<pre>" + escaped(record.ini) + "</pre>");
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}: training report</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     escaped(record.request.model), style,
                     heading(record) + figures(record) + curves(record) + confusion_card(record) +
                         layers_card(record) + memory_card(record) +
                         card("details", "Details", "", details));
}

} // namespace command::report
