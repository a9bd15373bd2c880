#pragma once

#include "common.h"

#include <memory>

namespace ml::train {

enum OptimizerType : int {
  ADAM = ML_TRAIN_OPTIMIZER_TYPE_ADAM,
  SGD = ML_TRAIN_OPTIMIZER_TYPE_SGD,
  ADAMW = ML_TRAIN_OPTIMIZER_TYPE_ADAMW,
  UNKNOWN = ML_TRAIN_OPTIMIZER_TYPE_UNKNOWN,
};

enum LearningRateSchedulerType : int {
  CONSTANT = ML_TRAIN_LR_SCHEDULER_TYPE_CONSTANT,
  EXPONENTIAL = ML_TRAIN_LR_SCHEDULER_TYPE_EXPONENTIAL,
  STEP = ML_TRAIN_LR_SCHEDULER_TYPE_STEP,
  COSINE = ML_TRAIN_LR_SCHEDULER_TYPE_COSINE,
  LINEAR = ML_TRAIN_LR_SCHEDULER_TYPE_LINEAR,
};

/// The section [LearningRateScheduler] of docs/ini.md.
class LearningRateScheduler {
public:
  struct State;

  explicit LearningRateScheduler(const std::string &type);
  LearningRateScheduler(const LearningRateScheduler &) = delete;
  virtual ~LearningRateScheduler();

  const std::string getType() const;
  /// During training, it counts from the next epoch. If it throws, nothing has changed.
  void setProperty(const PropertyList &values);

private:
  std::unique_ptr<State> state;
};

/// The section [Optimizer] of docs/ini.md.
class Optimizer {
public:
  struct State;

  /// `type` is built in, or was registered through <nntr/extension.h>.
  explicit Optimizer(const std::string &type);
  Optimizer(const Optimizer &) = delete;
  virtual ~Optimizer();

  const std::string getType() const;
  /// As the scheduler's.
  void setProperty(const PropertyList &values);
  int setLearningRateScheduler(const std::shared_ptr<LearningRateScheduler> &scheduler);

private:
  std::unique_ptr<State> state;
};

std::unique_ptr<Optimizer> createOptimizer(const OptimizerType &type,
                                           const PropertyList &properties = {});
std::unique_ptr<Optimizer> createOptimizer(const std::string &type,
                                           const PropertyList &properties = {});

template <class T, std::enable_if_t<std::is_base_of_v<Optimizer, T>, T> * = nullptr>
std::unique_ptr<Optimizer> createOptimizer(const PropertyList &properties = {}) {
  std::unique_ptr<Optimizer> optimizer = std::make_unique<T>();
  optimizer->setProperty(properties);
  return optimizer;
}

std::unique_ptr<LearningRateScheduler>
createLearningRateScheduler(const LearningRateSchedulerType &type,
                            const PropertyList &properties = {});
std::unique_ptr<LearningRateScheduler>
createLearningRateScheduler(const std::string &type, const PropertyList &properties = {});

template <class T, std::enable_if_t<std::is_base_of_v<LearningRateScheduler, T>, T> * = nullptr>
std::unique_ptr<LearningRateScheduler>
createLearningRateScheduler(const PropertyList &properties = {}) {
  std::unique_ptr<LearningRateScheduler> scheduler = std::make_unique<T>();
  scheduler->setProperty(properties);
  return scheduler;
}

namespace optimizer {

inline std::unique_ptr<Optimizer> SGD(const PropertyList &properties = {}) {
  return createOptimizer(OptimizerType::SGD, properties);
}
inline std::unique_ptr<Optimizer> Adam(const PropertyList &properties = {}) {
  return createOptimizer(ADAM, properties);
}
inline std::unique_ptr<Optimizer> AdamW(const PropertyList &properties = {}) {
  return createOptimizer(ADAMW, properties);
}

namespace learning_rate {

inline std::unique_ptr<LearningRateScheduler> Constant(const PropertyList &properties = {}) {
  return createLearningRateScheduler(CONSTANT, properties);
}
inline std::unique_ptr<LearningRateScheduler> Exponential(const PropertyList &properties = {}) {
  return createLearningRateScheduler(EXPONENTIAL, properties);
}
inline std::unique_ptr<LearningRateScheduler> Step(const PropertyList &properties = {}) {
  return createLearningRateScheduler(STEP, properties);
}
inline std::unique_ptr<LearningRateScheduler> Cosine(const PropertyList &properties = {}) {
  return createLearningRateScheduler(COSINE, properties);
}

} // namespace learning_rate
} // namespace optimizer
} // namespace ml::train
