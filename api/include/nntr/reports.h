#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What a model tells about itself and its work. Later versions may add members at the end.
namespace nntr {

/// Sizes, outermost first. Those of inputs and outputs are c, h, w, without the batch.
using Shape = std::vector<size_t>;

struct Metrics {
  /// The mean over the samples, with any regularizer's share.
  double loss = 0;
  /// A fraction. A model whose output is a single number, and no probability, has none.
  std::optional<double> accuracy;
  size_t samples = 0;
  /// `confusion[actual][predicted]` counts, if they were asked for.
  std::vector<std::vector<size_t>> confusion;
};

struct StepReport {
  size_t epoch;        ///< from 1
  size_t epochs;       ///< the number of the last epoch
  size_t samples_done; ///< in this epoch
  size_t samples;      ///< in each epoch; 0 for a generator
  double loss;         ///< the mean so far in this epoch
};

struct EpochReport {
  size_t epoch;
  size_t epochs;
  /// Of each batch as it was trained on, before its update.
  Metrics train;
  std::optional<Metrics> valid;
  double seconds;
};

struct TrainReport {
  enum class End {
    Finished,     ///< the last epoch is done
    StoppedEarly, ///< by `early_stopping_patience`
    Interrupted,  ///< by `should_stop`
  };

  End end = End::Finished;
  /// Whole epochs, with those before a resume.
  size_t epochs_done = 0;
  /// On the test data, if there is any and the run was not interrupted.
  std::optional<Metrics> test;
  /// The files that this run wrote.
  std::vector<std::string> saved;
};

/// The outputs for one batch, valid during the callback.
struct Predictions {
  size_t first_sample;
  size_t samples;
  size_t total_samples; ///< 0 for a generator
  /// For each of the model's outputs, the values of one sample after another.
  std::vector<std::span<const float>> outputs;
};

/// An input, label or output of a model.
struct Port {
  std::string name;
  Shape shape;
  /// Whether its values are the probabilities of classes, so that the largest is the answer. A
  /// single value is the probability of class 1, of two.
  bool holds_classes = false;
  /// Whether it is an input that takes indices, such as token ids.
  bool holds_indices = false;
};

struct LayerSummary {
  std::string name;
  std::string type;
  std::vector<std::string> inputs; ///< the layers that it reads
  std::vector<Shape> outputs;
  size_t parameters = 0; ///< a shared weight counts for the layer that owns it
  size_t weight_bytes = 0;
  size_t output_bytes = 0; ///< for a full batch, before the planner reuses any
  /// Those that it uses, as positions in Summary::weights.
  std::vector<size_t> weights;
};

struct WeightSummary {
  std::string name; ///< `<layer>.<weight>`
  Shape shape;
  std::string type;
  bool trainable;
};

/// The parts of a run's memory, and what it does to keep them small. See docs/memory.md.
struct MemoryPlan {
  size_t weight_bytes;
  size_t optimizer_bytes;
  size_t activation_bytes; ///< with gradients and scratch
  size_t buffer_bytes;     ///< workspaces and batches
  size_t samples_at_once;
  size_t recomputed_layers;
  size_t streamed_bytes; ///< of weights that stay in their file
};

struct Summary {
  /// In the order in which they run, with those that `activation`, `flatten` and `loss` add.
  std::vector<LayerSummary> layers;
  std::vector<Port> inputs, labels, outputs;
  size_t batch_size = 0;
  /// The weights that can be learned, frozen or not: moving averages do not count.
  size_t parameters = 0;
  size_t trainable_parameters = 0;
  /// All that a run plans: weights, optimizer state, activations, workspaces and batches. A model
  /// without a loss or an optimizer cannot train, and has no `training_bytes`. If the memory limit
  /// cannot be met, each is the least limit that can.
  std::optional<size_t> training_bytes;
  size_t inference_bytes = 0;
  /// What those two are made of, except for a pretrained language model.
  std::optional<MemoryPlan> training_memory, inference_memory;
  std::vector<WeightSummary> weights;
};

/// What became of one weight that was saved in another type.
struct WeightReport {
  std::string name;
  std::string type;
  size_t elements;
  size_t bytes_before, bytes;
  /// ‖new - old‖ / ‖old‖.
  double relative_error;
};

struct BenchmarkReport {
  double step_seconds; ///< the median
  size_t steps;
  size_t planned_bytes;
};

struct Profile {
  struct Item {
    std::string name;  ///< the layer
    std::string phase; ///< "forward", "backward", "update" or "recompute"
    size_t calls;
    double seconds;
  };
  struct Event {
    size_t item;
    double start; ///< in seconds
    double seconds;
  };

  std::vector<Item> items;
  /// The first 100,000 calls.
  std::vector<Event> events;
};

} // namespace nntr
