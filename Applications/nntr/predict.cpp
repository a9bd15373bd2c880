#include "console.h"
#include "json.h"
#include "loading.h"
#include "profile.h"
#include "text.h"

#include <fmt/format.h>

#include <algorithm>

namespace command {
namespace {

Answer answer_of(const nntr::Port &port, std::span<const float> values) {
  Answer answer{port.name, values};
  // With a second axis there is a class for each position, and none for the sample.
  if (!port.holds_classes || std::ranges::max(port.shape) != values.size())
    return answer;

  if (values.size() == 1) {
    answer.choice =
        values[0] >= 0.5f ? Answer::Choice{1, values[0]} : Answer::Choice{0, 1 - values[0]};
  } else {
    const size_t best = std::ranges::max_element(values) - values.begin();
    answer.choice = {best, values[best]};
  }
  return answer;
}

std::string prediction_text(std::span<const Answer> answers, std::span<const std::string> names) {
  Row fields;
  for (const Answer &answer : answers) {
    if (const auto &choice = answer.choice)
      fields.push_back(
          fmt::format("{}\t{:.4f}", class_text(choice->number, names), choice->probability));
    else
      fields.push_back(fmt::format("{}", fmt::join(answer.values, " ")));
    names = {}; // they name the first output's classes
  }
  return fmt::format("{}", fmt::join(fields, "\t"));
}

void print_predictions(nntr::Model &model, const Predict &request) {
  const std::vector<nntr::Port> ports = model.summary().outputs;
  const std::vector<std::string> names = model.class_names();
  std::vector<Answer> answers(ports.size());

  model.predict(request.data, [&](const nntr::Predictions &batch) {
    for (size_t sample = 0; sample < batch.samples; ++sample) {
      for (size_t output = 0; output < ports.size(); ++output) {
        const size_t size = batch.outputs[output].size() / batch.samples;
        answers[output] =
            answer_of(ports[output], batch.outputs[output].subspan(sample * size, size));
      }
      print_line(request.json ? json::prediction(batch.first_sample + sample, answers, names)
                              : prediction_text(answers, names));
    }
  });
}

} // namespace

int run(const Predict &request) {
  nntr::Model model = load_model(request);
  if (!request.out.empty())
    model.predict_to_file(request.data, request.out);
  if (request.out.empty() || request.json)
    print_predictions(model, request);

  flush_results();
  warn_if_untrained(model, request);
  report_profile(model, request);
  return 0;
}

} // namespace command
