#include "api/ccapi/src/parts.h"

namespace ml::train {

using ccapi::refuse;

namespace {

constexpr const char *optimizer_section = "optimizer";
constexpr const char *scheduler_section = "learningratescheduler";

nntr::Settings of_type(const char *section, const std::string &type) {
  if (type.empty())
    refuse("the type of the {} is empty", section);
  nntr::Settings settings{{"type", ccapi::lower_case(type)}};
  ccapi::check_section(section, settings);
  return settings;
}

void set(const char *section, nntr::Settings &settings, const PropertyList &values) {
  const nntr::Settings changes = ccapi::parse(values);
  if (changes.contains("type"))
    refuse("the type of the {} is fixed when it is created", section);
  nntr::Settings next = ccapi::merged(settings, changes);
  ccapi::check_section(section, next);
  settings = std::move(next);
}

template <class Part>
std::unique_ptr<Part> create(const std::string &type, const PropertyList &properties) {
  auto part = std::make_unique<Part>(type);
  part->setProperty(properties);
  return part;
}

/// `names` are in the order of the enumerators.
const char *name_of(int type, std::initializer_list<const char *> names, const char *section) {
  if (type < 0 || type >= std::ssize(names))
    refuse("there is no {} of type {}", section, type);
  return names.begin()[type];
}

} // namespace

Optimizer::Optimizer(const std::string &type)
    : state{std::make_unique<State>(State{of_type(optimizer_section, type)})} {}
Optimizer::~Optimizer() = default;

const std::string Optimizer::getType() const { return state->settings.at("type"); }

void Optimizer::setProperty(const PropertyList &values) {
  set(optimizer_section, state->settings, values);
}

int Optimizer::setLearningRateScheduler(const std::shared_ptr<LearningRateScheduler> &scheduler) {
  state->scheduler = scheduler;
  return ML_ERROR_NONE;
}

std::unique_ptr<Optimizer> createOptimizer(const std::string &type,
                                           const PropertyList &properties) {
  return create<Optimizer>(type, properties);
}

std::unique_ptr<Optimizer> createOptimizer(const OptimizerType &type,
                                           const PropertyList &properties) {
  return create<Optimizer>(name_of(type, {"adam", "sgd", "adamw"}, optimizer_section), properties);
}

LearningRateScheduler::LearningRateScheduler(const std::string &type)
    : state{std::make_unique<State>(State{of_type(scheduler_section, type)})} {}
LearningRateScheduler::~LearningRateScheduler() = default;

const std::string LearningRateScheduler::getType() const { return state->settings.at("type"); }

void LearningRateScheduler::setProperty(const PropertyList &values) {
  set(scheduler_section, state->settings, values);
}

std::unique_ptr<LearningRateScheduler> createLearningRateScheduler(const std::string &type,
                                                                   const PropertyList &properties) {
  return create<LearningRateScheduler>(type, properties);
}

std::unique_ptr<LearningRateScheduler>
createLearningRateScheduler(const LearningRateSchedulerType &type, const PropertyList &properties) {
  return create<LearningRateScheduler>(
      name_of(type, {"constant", "exponential", "step", "cosine", "linear"}, "scheduler"),
      properties);
}

} // namespace ml::train
