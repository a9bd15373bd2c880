#include "json.h"

#include <nlohmann/json.hpp>

namespace command::json {
namespace {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD, and numbers that are not finite become null.
std::string line(const Json &value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Value> Json or_null(const std::optional<Value> &value) {
  return value ? Json(*value) : Json();
}

template <class Value> Json list(std::span<const Value> values) {
  return Json::array_t(values.begin(), values.end());
}

Json ports(const std::vector<nntr::Port> &all) {
  Json result = Json::array();
  for (const nntr::Port &port : all)
    result.push_back({{"name", port.name}, {"shape", port.shape}});
  return result;
}

Json memory(const std::optional<nntr::MemoryPlan> &plan) {
  if (!plan)
    return {};
  return {
      {"weight_bytes", plan->weight_bytes},         {"optimizer_bytes", plan->optimizer_bytes},
      {"activation_bytes", plan->activation_bytes}, {"buffer_bytes", plan->buffer_bytes},
      {"samples_at_once", plan->samples_at_once},   {"recomputed_layers", plan->recomputed_layers},
      {"streamed_bytes", plan->streamed_bytes}};
}

void add_answer(Json &object, const Answer &answer, std::span<const std::string> class_names) {
  if (answer.choice) {
    const size_t number = answer.choice->number;
    object["class"] = number;
    object["label"] = number < class_names.size() ? Json(class_names[number]) : Json();
  }
  object["output"] = list(answer.values);
}

} // namespace

std::string epoch(const nntr::EpochReport &report) {
  return line({{"epoch", report.epoch},
               {"loss", report.train.loss},
               {"accuracy", or_null(report.train.accuracy)},
               {"valid_loss", report.valid ? Json(report.valid->loss) : Json()},
               {"valid_accuracy", report.valid ? or_null(report.valid->accuracy) : Json()},
               {"seconds", report.seconds}});
}

std::string evaluation(const nntr::Metrics &metrics, std::span<const std::string> class_names) {
  Json result{{"loss", metrics.loss},
              {"accuracy", or_null(metrics.accuracy)},
              {"samples", metrics.samples}};
  if (!metrics.confusion.empty()) {
    result["confusion"] = metrics.confusion;
    result["class_names"] = list(class_names);
  }
  return line(result);
}

std::string prediction(size_t sample, std::span<const Answer> answers,
                       std::span<const std::string> class_names) {
  Json result{{"sample", sample}};
  add_answer(result, answers.front(), class_names);
  if (answers.size() > 1) {
    for (const Answer &answer : answers) {
      Json output{{"name", answer.name}};
      add_answer(output, answer, class_names);
      result["outputs"].push_back(std::move(output));
      class_names = {}; // they name the first output's classes
    }
  }
  return line(result);
}

std::string summary(const nntr::Summary &summary, std::span<const std::string> class_names) {
  Json layers = Json::array();
  for (const nntr::LayerSummary &layer : summary.layers)
    layers.push_back({{"name", layer.name},
                      {"type", layer.type},
                      {"inputs", layer.inputs},
                      {"output_shapes", layer.outputs},
                      {"parameters", layer.parameters},
                      {"weight_bytes", layer.weight_bytes},
                      {"output_bytes", layer.output_bytes}});
  return line({{"layers", layers},
               {"inputs", ports(summary.inputs)},
               {"labels", ports(summary.labels)},
               {"outputs", ports(summary.outputs)},
               {"class_names", list(class_names)},
               {"batch_size", summary.batch_size},
               {"parameters", summary.parameters},
               {"trainable_parameters", summary.trainable_parameters},
               {"training_bytes", or_null(summary.training_bytes)},
               {"inference_bytes", summary.inference_bytes},
               {"training_memory", memory(summary.training_memory)},
               {"inference_memory", memory(summary.inference_memory)}});
}

std::string weight(const nntr::WeightReport &report) {
  return line({{"name", report.name},
               {"type", report.type},
               {"elements", report.elements},
               {"bytes_before", report.bytes_before},
               {"bytes", report.bytes},
               {"relative_error", report.relative_error}});
}

std::string benchmark(const nntr::BenchmarkReport &report, const nntr::Model &model) {
  return line({{"step_ms", 1e3 * report.step_seconds},
               {"backend", model.backend()},
               {"threads", model.threads()},
               {"planned_bytes", report.planned_bytes},
               {"batch_size", model.summary().batch_size},
               {"steps", report.steps}});
}

std::string token_rates(const nntr::TokenRates &rates, const nntr::Model &model) {
  return line({{"prompt_tokens_per_s", or_null(rates.prompt_tokens_per_second)},
               {"decode_tokens_per_s", or_null(rates.decode_tokens_per_second)},
               {"backend", model.backend()},
               {"threads", model.threads()},
               {"planned_bytes", model.summary().inference_bytes}});
}

std::string generation(const nntr::Generation &result) {
  constexpr const char *reasons[] = {"stop", "length", "interrupted"};
  return line({{"text", result.text},
               {"token_ids", result.token_ids},
               {"finish_reason", reasons[static_cast<size_t>(result.finish_reason)]},
               {"prompt_tokens", result.prompt_tokens},
               {"cached_tokens", result.cached_tokens}});
}

std::string finetune_step(const nntr::FinetuneStep &step) {
  return line({{"step", step.step}, {"loss", step.loss}, {"tokens_per_s", step.tokens_per_second}});
}

std::string perplexity(const nntr::Perplexity &result) {
  return line({{"perplexity", result.perplexity}, {"tokens", result.tokens}});
}

std::string chrome_trace(const nntr::Profile &profile) {
  // An event at a time: a tree of them all would take ten times the memory of the text.
  std::string events;
  for (const nntr::Profile::Event &event : profile.events) {
    const nntr::Profile::Item &item = profile.items[event.item];
    events += events.empty() ? "" : ",";
    events += line({{"name", item.name},
                    {"cat", item.phase},
                    {"ph", "X"},
                    {"ts", 1e6 * event.start},
                    {"dur", 1e6 * event.seconds},
                    {"pid", 1},
                    {"tid", 1}});
  }
  return R"({"traceEvents":[)" + events + "]}\n";
}

} // namespace command::json
