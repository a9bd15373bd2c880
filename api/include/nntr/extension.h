#pragma once

#include "nntr/reports.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

// A program's own layers, losses and optimizers, for use in descriptions. See docs/extending.md.
// All values are planar floats, one sample after another. To refuse or to fail, throw.
namespace nntr {

/// The keys of a section. A key that the factory does not ask for is reported as unknown.
class Properties {
public:
  virtual std::optional<std::string> text(std::string_view key) = 0;
  virtual std::optional<float> number(std::string_view key) = 0;
  virtual std::optional<int> integer(std::string_view key) = 0;
  virtual std::optional<bool> flag(std::string_view key) = 0;

protected:
  ~Properties() = default;
};

class Layer {
public:
  struct Weight {
    std::string name;
    Shape shape; ///< of one to four axes
    /// A value of `weight_initializer`.
    std::string initializer = "xavier_uniform";
  };

  /// Shapes here are c, h, w; missing sizes are 1, from the left.
  struct Declaration {
    std::vector<Shape> outputs;
    /// In the order in which a `.bin` file holds them.
    std::vector<Weight> weights;
    /// Memory that `forward` fills for `backward`.
    std::vector<Shape> saved;
    /// Set it if a sample's result depends on the other samples or on `seed`. A memory limit then
    /// never splits the batch.
    bool needs_whole_batch = false;
  };

  /// Valid during one call.
  struct Batch {
    size_t samples;
    bool training;
    /// For random draws. It follows from the model's seed, and differs by layer and step.
    uint64_t seed;
    std::span<const std::span<const float>> inputs, weights;
    /// `backward` only reads them.
    std::span<const std::span<float>> outputs, saved;
  };

  struct Gradients {
    std::span<const std::span<const float>> outputs;
    /// To be written. They arrive zeroed.
    std::span<const std::span<float>> inputs, weights;
  };

  virtual ~Layer() = default;

  /// Called once, before the other two.
  virtual Declaration declare(std::span<const Shape> inputs) = 0;
  /// To save memory, it may be called again for the same batch, and must then give the same.
  virtual void forward(const Batch &batch) const = 0;
  virtual void backward(const Batch &batch, const Gradients &gradients) const = 0;
};

/// Its layer outputs the prediction as it is. A batch's loss is the mean over its samples.
class Loss {
public:
  virtual ~Loss() = default;

  virtual Shape label_shape(const Shape &prediction) const { return prediction; }
  /// Returns the loss of one sample, and writes its derivative by the prediction into `gradient`,
  /// which arrives zeroed.
  virtual double measure(std::span<const float> prediction, std::span<const float> label,
                         std::span<float> gradient) const = 0;
};

class Optimizer {
public:
  /// One weight's share of a step.
  struct Update {
    std::span<float> weight;
    /// After clipping, and with the layer's regularizer and decay.
    std::span<const float> gradient;
    /// As long as the weight, one for each of `state_names`.
    std::span<const std::span<float>> state;
    size_t step; ///< from 0
    float learning_rate;
  };

  virtual ~Optimizer() = default;

  /// What it remembers of each weight. It starts at zero, and `.gguf` checkpoints keep it.
  virtual std::vector<std::string> state_names() const { return {}; }
  virtual void apply(const Update &update) const = 0;
};

/// Called for each section of the type, often more than once, on the thread that makes a model.
template <class T> using Factory = std::function<std::unique_ptr<T>(Properties &)>;

/// Each adds a `type` for the rest of the process, and throws if that name is taken. No built-in
/// type will ever have a dot in its name, so "myapp.scale" is safe.
void register_layer(std::string_view type, Factory<Layer> factory);
/// For a section of its own, or for `loss` in [Model].
void register_loss(std::string_view type, Factory<Loss> factory);
void register_optimizer(std::string_view type, Factory<Optimizer> factory);

} // namespace nntr
