#include "nntrainer/models/optimization.h"

namespace nntrainer {
namespace {

struct RateOptions {
  std::optional<float> learning_rate, decay_rate;
  std::optional<size_t> decay_steps;
};

constexpr std::tuple rate_properties{
    Property{"learning_rate", &RateOptions::learning_rate, at_least(0), "The first rate"},
    Property{"decay_rate", &RateOptions::decay_rate, above(0), "Factor for each decay_steps"},
    Property{"decay_steps", &RateOptions::decay_steps, at_least(1), "The length of the decay"}};

std::optional<Section> optimizer_section(const Description &description, const Warn &warn) {
  const Section &model = description.model;
  const Setting *legacy_type = model.find("optimizer");
  if (legacy_type && description.optimizer)
    fail("{} optimizer is set here and there is an [Optimizer] section; keep one of them",
         model.place("optimizer"));

  Section legacy{model.name, {}, model.file, model.line};
  for (std::string_view key : legacy_optimizer_keys) {
    const Setting *setting = model.find(key);
    if (setting && legacy_type)
      legacy.settings.push_back(*setting);
    else if (setting)
      warn(fmt::format("{} {} = {} is ignored here: {}", model.place(key), key, setting->value,
                       description.optimizer ? "the value or default of [Optimizer] counts"
                                             : "the model has no optimizer"));
  }
  if (!legacy_type)
    return description.optimizer;
  legacy.settings.push_back({"type", legacy_type->value, legacy_type->line});
  return legacy;
}

} // namespace

std::optional<Optimization> read_optimization(const Description &description, const Warn &warn) {
  Schedule schedule = description.scheduler ? read_schedule(*description.scheduler) : nullptr;
  const std::optional<Section> section = optimizer_section(description, warn);
  if (schedule && !description.optimizer) {
    warn(description.scheduler->place() + " is ignored, as there is no [Optimizer] section");
    schedule = nullptr;
  }
  if (!section)
    return std::nullopt;

  const Setting *named = section->find("type");
  const std::string name = named ? named->value : "adam";
  const OptimizerType type = at_place(fmt::format("{} optimizer {}:", section->place("type"), name),
                                      [&] { return find_optimizer_type(name); });
  SectionReader reader{*section};
  reader.allow("type");
  const auto rates = reader.read<RateOptions>(rate_properties);
  auto optimizer = type.create(reader);
  reader.finish(type.name);

  if (rates.decay_rate.has_value() != rates.decay_steps.has_value())
    fail("{} decay_rate and decay_steps go together; give both or neither", section->place());
  if (schedule && rates.decay_rate)
    fail("{} decay_rate makes a schedule, and [LearningRateScheduler] another; keep one of them",
         section->place("decay_rate"));
  if (schedule && rates.learning_rate)
    warn(fmt::format("{} learning_rate = {} is ignored: the rate of [LearningRateScheduler] counts",
                     section->place("learning_rate"), *rates.learning_rate));
  if (!schedule)
    schedule = exponential_schedule(rates.learning_rate.value_or(type.default_learning_rate),
                                    rates.decay_rate.value_or(1), rates.decay_steps.value_or(1));
  return Optimization{type.name, std::move(optimizer), std::move(schedule)};
}

} // namespace nntrainer
