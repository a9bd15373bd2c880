#include "api/src/extension.h"
#include "nntrainer/layers/layer.h"
#include "nntrainer/layers/registry.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntr {

namespace engine = nntrainer;

namespace {

using engine::Pass;
using engine::Slot;
using engine::Step;

engine::Shape checked_shape(const Shape &sizes, size_t most_axes) {
  if (sizes.empty() || sizes.size() > most_axes || std::ranges::count(sizes, 0) > 0)
    engine::fail("it declares a shape that is not 1 to {} sizes above 0", most_axes);
  return engine::Shape{sizes};
}

engine::Shape batch_shape(size_t samples, const Shape &sample) {
  return checked_shape(sample, 3).padded_to(4).with(0, samples);
}

Shape sample_shape(const engine::Shape &batch) { return {batch.begin() + 1, batch.end()}; }

/// Scratch keeps its declared shape in a short batch.
std::span<float> first_samples(const engine::Tensor &scratch, size_t samples) {
  return scratch.values().first(scratch.elements() / scratch.size(0) * samples);
}

/// Slots of one role, and room for their views so that a step allocates nothing.
template <class Number> struct Slots {
  void add(Slot slot) {
    slots.push_back(slot);
    views.emplace_back();
  }

  std::span<const std::span<Number>> bind(auto view_of) const {
    std::ranges::transform(slots, views.begin(), view_of);
    return views;
  }

  std::vector<Slot> slots;
  mutable std::vector<std::span<Number>> views;
};

class OwnLayer final : public engine::Layer {
public:
  explicit OwnLayer(std::unique_ptr<nntr::Layer> layer) : layer{std::move(layer)} {}

  void declare(engine::Declaration &d) override {
    std::vector<Shape> shapes;
    size_t samples = 1;
    while (shapes.size() < d.input_count()) {
      const Slot x = d.input();
      inputs.add(x);
      d.keep_exact(x);
      spare_gradients.push_back(d.scratch_like(x, Pass::Backward));
      shapes.push_back(sample_shape(d.shape(x)));
      samples = std::max(samples, d.shape(x)[0]);
    }

    const auto wanted = refusing_as_error([&] { return layer->declare(shapes); });
    if (wanted.outputs.empty())
      engine::fail("it declares no output");
    for (const Shape &shape : wanted.outputs) {
      outputs.add(d.output(batch_shape(samples, shape)));
      d.keep_exact(outputs.slots.back());
    }
    for (const Shape &shape : wanted.saved) {
      saved.add(d.scratch(batch_shape(samples, shape), Pass::Forward));
      d.keep_exact(saved.slots.back());
    }
    declare_weights(d, wanted.weights);
    if (wanted.needs_whole_batch)
      d.needs_whole_batch();

    incoming.resize(outputs.slots.size());
    outgoing.resize(spare_gradients.size());
  }

  void forward(const Step &s) const override { layer->forward(batch_of(s)); }

  void backward(const Step &s) const override {
    std::ranges::transform(outputs.slots, incoming.begin(),
                           [&](Slot y) { return s.grad(y).values(); });
    size_t count = 0;
    for (const std::vector<Slot> *group : {&inputs.slots, &weights.slots})
      for (Slot slot : *group) {
        const engine::Tensor &gradient = s.grad(slot) ? s.grad(slot) : s[spare_gradients[count]];
        std::ranges::fill(outgoing[count++] = gradient.values(), 0.f);
      }
    const std::span all{outgoing};
    layer->backward(batch_of(s),
                    {incoming, all.first(inputs.slots.size()), all.last(weights.slots.size())});
  }

private:
  void declare_weights(engine::Declaration &d, std::span<const nntr::Layer::Weight> wanted) {
    std::vector<std::string> names;
    for (const auto &[name, sizes, initializer] : wanted) {
      const engine::Shape shape = checked_shape(sizes, 4);
      weights.add(d.weight({name, shape, engine::Value<engine::Initializer>::parse(initializer)}));
      spare_gradients.push_back(d.scratch(shape, Pass::Backward));
      names.push_back(name);
    }
    check_names(names);
  }

  nntr::Layer::Batch batch_of(const Step &s) const {
    const size_t samples = s[outputs.slots[0]].size(0);
    const auto values = [&](Slot slot) { return s[slot].values(); };
    return {.samples = samples,
            .training = s.training,
            .seed = s.random().bits(),
            .inputs = inputs.bind(values),
            .weights = weights.bind(values),
            .outputs = outputs.bind(values),
            .saved = saved.bind([&](Slot slot) { return first_samples(s[slot], samples); })};
  }

  std::unique_ptr<nntr::Layer> layer;
  Slots<const float> inputs, weights;
  Slots<float> outputs, saved;
  /// For each input and weight: where its gradient goes if nobody needs it, so that the program's
  /// code has no such case.
  std::vector<Slot> spare_gradients;
  mutable std::vector<std::span<const float>> incoming;
  mutable std::vector<std::span<float>> outgoing;
};

class OwnLoss final : public engine::Layer {
public:
  explicit OwnLoss(std::unique_ptr<Loss> loss) : loss{std::move(loss)} {}

  void declare(engine::Declaration &d) override {
    x = d.input();
    y = d.output_like(x);
    const Shape wanted =
        refusing_as_error([&] { return loss->label_shape(sample_shape(d.shape(x))); });
    label = d.label(batch_shape(d.shape(x)[0], wanted), engine::LabelKind::Values);
    d.is_loss();
    gradient = d.scratch_like(x, Pass::Forward);
    d.keep_exact(gradient);
  }

  void forward(const Step &s) const override {
    engine::ops::copy(s.cpu, s[x], s[y]);
    if (!s[label])
      return;
    engine::ops::fill(s.cpu, 0, s[gradient]);
    const size_t samples = s[x].size(0);
    for (size_t b = 0; b < samples; ++b) {
      const auto sample = [&](Slot slot) { return s[slot].at(0, b).values(); };
      s.add_loss(loss->measure(sample(x), sample(label), sample(gradient)) /
                 static_cast<double>(samples));
    }
  }

  void backward(const Step &s) const override {
    engine::ops::scale(s.cpu, s[gradient], 1 / static_cast<float>(s[x].size(0)), s.grad(x));
  }

private:
  std::unique_ptr<Loss> loss;
  Slot x, y, label, gradient;
};

template <class Adapter, class T> void add(std::string_view type, Factory<T> factory) {
  engine::add_layer_type(
      {.name = type,
       .create =
           [name = std::string{type}, factory = std::move(factory)](engine::SectionReader &reader) {
             return std::make_unique<Adapter>(make(factory, name, reader));
           },
       .is_added_loss = std::is_same_v<T, Loss>});
}

} // namespace

void register_layer(std::string_view type, Factory<Layer> factory) {
  add<OwnLayer>(type, std::move(factory));
}

void register_loss(std::string_view type, Factory<Loss> factory) {
  add<OwnLoss>(type, std::move(factory));
}

} // namespace nntr
