#pragma once

#include "nntrainer/base/property.h"
#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

#include <memory>

namespace nntrainer {

/// One weight's share of an optimizer step.
struct Update {
  Tensor weight, gradient;
  /// One tensor for each of Optimizer::state_names, shaped like the weight and starting at zero.
  std::span<const Tensor> state;
  size_t step; ///< from 0, over the whole run
  float learning_rate;
  /// From clipping and accumulation. It applies before the two terms below are added.
  float gradient_scale;
  float l2;    ///< the regularizer's constant
  float decay; ///< the layer's `weight_decay` or `bias_decay`
};

class Optimizer {
public:
  virtual ~Optimizer() = default;

  virtual std::span<const std::string_view> state_names() const = 0;
  virtual void apply(Cpu &cpu, const Update &update) const = 0;
};

struct OptimizerType {
  std::string_view name;
  float default_learning_rate;
  /// Reads the optimizer's own properties.
  std::function<std::unique_ptr<Optimizer>(SectionReader &reader)> create;
};

/// Throws for an unknown type, with the known ones.
const OptimizerType &find_optimizer_type(std::string_view name);

/// Adds a program's own type. It throws if the name is taken.
void add_optimizer_type(OptimizerType type);

} // namespace nntrainer
