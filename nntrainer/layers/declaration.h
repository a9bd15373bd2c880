#pragma once

#include "nntrainer/layers/slot.h"
#include "nntrainer/layers/weight_spec.h"
#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/pooling.h"

#include <functional>

namespace nntrainer {

/// The layout that a layer needs an input in; the graph reorders the input if it has another.
/// Inputs that take `any_layout` all arrive in one layout, that of the largest.
using LayoutNeed = std::optional<Layout>;
constexpr LayoutNeed any_layout = std::nullopt;

/// Allowed: the output may take the input's memory, and the input's gradient that of the output's.
/// A layer with several gradients must then write that one last.
enum class InPlace { No, Allowed };

enum class Pass { Forward, Backward, Both };

/// What a label holds, which decides how data files and accuracy treat it.
enum class LabelKind {
  Values,  ///< any numbers
  Classes, ///< each row is a distribution over classes, usually one-hot
  Binary,  ///< each value is a probability of its own
  Tokens,  ///< each value is the number of a class, or -1 where nothing is to be predicted
};

/// All that a layer declared about one slot.
struct SlotSpec {
  enum class Role { Unused, Input, Output, Weight, Label, Scratch, Saved, State };

  Role role = Role::Unused;
  Shape shape;
  DataType type = DataType::FP32;
  /// Empty: whatever the `any_layout` inputs have.
  LayoutNeed layout = Layout::planar();
  /// Whether axis 0 shrinks with the batch.
  bool batched = false;

  bool kept = false;
  /// It must not be rounded while it waits for backward.
  bool exact = false;
  /// Backward reads this slot only to compute the gradients of these.
  std::vector<Slot> kept_for;
  bool differentiable = true; ///< of an input
  size_t index_limit = 0;     ///< of an input that holds indices
  Pass pass = Pass::Both;     ///< of scratch
  Slot overwrites;            ///< of an output: the input whose memory it may take
  Slot view_of;               ///< of an output: the input that has the same bytes
  Slot gradient_from;         ///< of an input: the output whose gradient has the same bytes
  LabelKind label_kind = LabelKind::Values;
  WeightSpec weight;
  bool packed = false; ///< of a weight: see Step::packed
};

/// What a layer is in inference if it only normalises each channel with stored statistics.
struct StoredNorm {
  Slot mean, variance, gamma, beta;
  float epsilon;
  Activation activation = Activation::None;
};

/// What the passes and the planner know of a layer.
struct LayerSpec {
  std::vector<SlotSpec> slots = std::vector<SlotSpec>(1); ///< slot 0 is the undeclared one
  std::vector<Slot> inputs, outputs, weights;
  Slot label;
  bool is_loss = false;
  bool offers_epilogue = false;
  bool needs_whole_batch = false;
  /// Set if the layer does nothing but apply this element-wise function.
  std::optional<Activation> activation;
  /// Set if it does nothing but take the maxima of these windows.
  std::optional<PoolingGeometry> max_pooling;
  std::optional<StoredNorm> stored_norm;
  bool folds_norm = false;

  const SlotSpec &operator[](Slot slot) const { return slots[slot.index]; }
};

/// Collects what one layer needs. Shapes are b:c:h:w, and b is the most samples that a step may
/// have: inputs, outputs, labels and `_like` slots arrive at each step with the current number.
class Declaration {
public:
  struct Source {
    std::string name;
    Shape shape;
  };

  /// What the model, and not the layer's own keys, decides.
  struct Setting {
    DataType weight_type = DataType::FP32;
    /// By a weight's name, the type in which a file has it, which then holds. It may be empty.
    std::function<std::optional<DataType>(const std::string &)> stored_type;
    size_t context = 0;
  };

  Declaration(const Cpu &cpu, std::vector<Source> sources, size_t outputs_read, size_t batch,
              Setting setting);
  Declaration(const Cpu &cpu, std::vector<Source> sources, size_t outputs_read, size_t batch)
      : Declaration{cpu, std::move(sources), outputs_read, batch, Setting{}} {}

  /// Goes on with a finished one: see Layer::absorb.
  Declaration(const Cpu &cpu, LayerSpec declared, size_t batch);

  /// For the size of scratch that depends on the back end or on the number of threads.
  const Cpu &cpu() const { return device; }

  size_t input_count() const { return sources.size(); }
  /// Throws unless the layer has that many inputs. A layer with one input need not call it.
  void expect_inputs(size_t least, size_t most) const;
  void expect_inputs(size_t count) const { expect_inputs(count, count); }
  /// The shape of an input that may not have been taken yet.
  const Shape &input_shape(size_t index) const { return sources[index].shape; }
  /// Takes the next input.
  Slot input(LayoutNeed layout = Layout::planar());

  Shape shape(Slot slot) const { return layer[slot].shape; }
  /// For messages about an input: "conv2 is 64:8:8".
  std::string describe(Slot input) const;

  /// One more than the highest output that another layer reads, and at least 1.
  size_t outputs_read() const { return read_outputs; }
  /// With `any_layout`, the output has the layout of the `any_layout` inputs.
  Slot output(const Shape &shape, LayoutNeed layout = Layout::planar());
  /// An output with the shape and layout of `input`.
  Slot output_like(Slot input, InPlace in_place = InPlace::No);
  /// An output with the bytes of `input`, whose gradient has the bytes of the output's. The layer
  /// still copies in both directions, which costs nothing once the planner has joined the two.
  Slot output_view(Slot input, const Shape &shape);
  /// The input's gradient equals the output's, so they may share memory. The layer still copies.
  void passes_gradient(Slot output, Slot input);

  /// Weights are declared in the order in which files hold them.
  Slot weight(WeightSpec spec);
  /// Of a weight: what `weight_dtype` or the model asks for, as far as it suits this one.
  DataType type(Slot slot) const { return layer[slot].type; }
  bool is_packed(Slot weight) const { return layer[weight].packed; }

  /// In a graph for decoding, the most tokens that a sequence may have; otherwise 0.
  size_t context() const { return setting.context; }
  /// Zeroed memory that outlives a step, of [..., context(), width], for what a decoder remembers
  /// of each position.
  Slot state(const Shape &shape, DataType type);

  /// The planar label of each sample. It is empty in a step without labels.
  Slot label(const Shape &shape, LabelKind kind);
  /// The layer reports a loss, and starts the backward pass: it gets no incoming gradient.
  void is_loss() { layer.is_loss = true; }

  /// Uninitialised memory for the length of one pass. It keeps its declared shape in a short
  /// batch: see Tensor::memory_as.
  Slot scratch(const Shape &shape, Pass pass = Pass::Both, DataType type = DataType::FP32);
  Slot scratch_like(Slot like, Pass pass = Pass::Both);
  /// Memory that forward fills for backward. It is empty if no backward pass follows; if forward
  /// needs it anyway, declare forward scratch and keep that.
  Slot saved(const Shape &shape, DataType type = DataType::FP32);
  Slot saved_like(Slot like, DataType type = DataType::FP32);

  /// Backward reads this input, output or forward scratch. Weights and labels are always there.
  void keep_for_backward(Slot slot) { at(slot).kept = true; }
  /// Backward reads `slot` only to compute the gradient of `of`, which may be frozen.
  void keep_for_gradient_of(Slot of, Slot slot) { at(slot).kept_for.push_back(of); }
  /// As `keep_for_backward`, for what 16 bits would spoil: statistics, or values that are compared.
  /// `saved` memory is always exact.
  void keep_exact(Slot slot) { at(slot).kept = at(slot).exact = true; }
  /// No gradient flows back into this input.
  void no_gradient(Slot input) { at(input).differentiable = false; }
  /// The input holds whole numbers below `limit`, such as token ids. It has no gradient, and data
  /// files must not scale it as they do pixels.
  void holds_indices(Slot input, size_t limit) {
    no_gradient(input);
    at(input).index_limit = limit;
    at(input).exact = true;
  }

  /// In training, a sample's result depends on the others, or on its place among them, as all that
  /// is drawn from Step::random does. A memory limit then never splits the batch.
  void needs_whole_batch() { layer.needs_whole_batch = true; }

  /// Forward applies Step::epilogue to the layer's only output, which saves a pass over it.
  void offer_epilogue() { layer.offers_epilogue = true; }
  /// The layer is this element-wise function, so it can be the epilogue of the layer before it.
  void is_activation(Activation kind) { layer.activation = kind; }
  void is_max_pooling(const PoolingGeometry &windows) { layer.max_pooling = windows; }
  /// In inference the layer is this norm, so it can be folded into the layer before it.
  void is_stored_norm(const std::optional<StoredNorm> &norm) { layer.stored_norm = norm; }
  /// Forward applies Step::norm to the layer's only output, before the epilogue.
  void offer_to_fold_norm() { layer.folds_norm = true; }
  /// After absorbing a layer that changes the shape. The output then has memory of its own.
  void resize_output(Slot output, const Shape &shape);

  /// For the graph: checks that every input was taken.
  LayerSpec finish();

private:
  Slot add(SlotSpec spec);
  Slot add_like(Slot like, SlotSpec::Role role);
  SlotSpec &at(Slot slot) { return layer.slots[slot.index]; }

  const Cpu &device;
  std::vector<Source> sources;
  size_t read_outputs;
  size_t batch;
  Setting setting;
  LayerSpec layer;
};

} // namespace nntrainer
