#pragma once

#include "answer.h"
#include "nntr/model.h"

// All the JSON that the command writes, each a single line. Scripts rely on these fields: add to
// them, but never rename one.
namespace command::json {

std::string epoch(const nntr::EpochReport &report);
std::string evaluation(const nntr::Metrics &metrics, std::span<const std::string> class_names);
std::string prediction(size_t sample, std::span<const Answer> answers,
                       std::span<const std::string> class_names);
std::string summary(const nntr::Summary &summary, std::span<const std::string> class_names);
std::string weight(const nntr::WeightReport &report);
std::string benchmark(const nntr::BenchmarkReport &report, const nntr::Model &model);
std::string token_rates(const nntr::TokenRates &rates, const nntr::Model &model);
std::string generation(const nntr::Generation &result);
std::string finetune_step(const nntr::FinetuneStep &step);
std::string perplexity(const nntr::Perplexity &result);

/// In the Trace Event Format, which Perfetto opens.
std::string chrome_trace(const nntr::Profile &profile);

} // namespace command::json
