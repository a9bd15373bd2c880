#include "nntrainer/layers/dense/expert_routing.h"
#include "nntrainer/layers/dense/weight_product.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/packed_matrix.h"
#include "nntrainer/tensor/ops/reduce.h"
#include "nntrainer/tensor/ops/swiglu.h"

#include <algorithm>

namespace nntrainer {

/// Each expert takes its tokens together. Backward routes them and runs the experts again, so it
/// keeps only the input.
class MixtureOfExperts final : public Layer {
public:
  static constexpr std::string_view type = "mixture_of_experts";
  static constexpr std::string_view summary =
      "Sends each row to the experts with the highest scores x·`router`, and sums their outputs, "
      "weighted by the softmax of the scores. Expert e is swiglu(x·`gate`e, x·`up`e)·`down`e. With "
      "`bias`, each matrix is followed by its bias: `router_bias`, `gate_bias`e and so on.";

  struct Options : WeightOptions {
    size_t experts = 0, experts_per_token = 0, unit = 0;
    bool normalize = true;
    bool has_bias = false;
    std::optional<float> swiglu_limit;
    float swiglu_alpha = 1.702f;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{
          Property{"experts", &Options::experts, required(between(1, 4096)), "How many there are"},
          Property{"experts_per_token", &Options::experts_per_token, required(at_least(1)),
                   "How many a row goes to"},
          Property{"unit", &Options::unit, required(at_least(1)), "Hidden width of an expert"},
          Property{"normalize", &Options::normalize,
                   "Takes the softmax over the chosen experts, not over all"},
          Property{"bias", &Options::has_bias, "Adds the biases"},
          Property{"swiglu_limit", &Options::swiglu_limit, above(0),
                   "Gates as gpt-oss does: g·σ(α·g)·(u + 1), with g and ±u at most this"},
          Property{"swiglu_alpha", &Options::swiglu_alpha, above(0), "α, with `swiglu_limit`"}},
      weight_properties);

  explicit MixtureOfExperts(const Options &options) : options{options} {
    if (options.experts_per_token > options.experts)
      fail("experts_per_token is {}, but there are only {}", options.experts_per_token,
           count_of(options.experts, "expert"));
  }

  void declare(Declaration &d) override {
    x = d.input();
    y = d.output_like(x);
    d.keep_for_backward(x);
    const size_t width = d.shape(x)[3], rows = d.shape(x).elements() / width;

    std::vector<WeightProduct> products;
    const auto linear = [&](std::string_view name, const std::string &number, const Shape &shape) {
      WeightSpec spec = options.weight(fmt::format("{}{}", name, number), shape);
      spec.use = WeightUse::Product;
      spec.is_seldom_read = !number.empty();
      Linear result{products.emplace_back(d, std::move(spec))};
      if (options.has_bias && !options.disable_bias)
        result.bias = d.weight(options.bias(fmt::format("{}_bias{}", name, number), {shape[1]}));
      return result;
    };
    router = linear("router", "", {width, options.experts});
    for (size_t e = 0; e < options.experts; ++e) {
      const std::string number = std::to_string(e);
      experts.push_back({linear("gate", number, {width, options.unit}),
                         linear("up", number, {width, options.unit}),
                         linear("down", number, {options.unit, width})});
    }

    product_scratch = WeightProduct::declare_scratch(d, products, rows);
    shares = d.scratch({rows, options.experts});
    routing = {d, rows, options.experts, options.experts_per_token};
    team_rows = divide_up(rows, routing.teams());
    for (size_t team = 0; team < routing.teams(); ++team)
      team_scratch.push_back(WeightProduct::declare_scratch(d, products, team_rows));
    team_outputs = d.scratch({routing.teams(), rows, width}, Pass::Forward);
    wide = d.scratch({2, routing.teams() * team_rows, width});
    hidden = d.scratch({3, routing.teams() * team_rows, options.unit});
    d_shares = d.scratch({rows, options.experts}, Pass::Backward);
    d_hidden = d.scratch({3, rows, options.unit}, Pass::Backward);
  }

  void forward(const Step &s) const override {
    const Tensor share = route(s);
    // Either way each team sums its own output, so the bits are the same.
    if (routing.form_teams(s) && !is_streamed(s))
      s.cpu.parallel_for(routing.teams(), [&](size_t team) {
        run_team(s, team, share, {team * team_rows, team_rows, team_scratch[team]});
      });
    else
      for (size_t team = 0; team < routing.teams(); ++team)
        run_team(s, team, share, whole_room());
    ops::sum(s.cpu, s[team_outputs].slice(1, 0, share.size(0)), s[y].rows());
  }

  void backward(const Step &s) const override {
    const Tensor share = route(s), d_share = s[d_shares].memory_as(share.shape());
    ops::fill(s.cpu, 0, d_share);
    if (s.grad(x))
      ops::fill(s.cpu, 0, s.grad(x));
    for (size_t e = 0; e < experts.size(); ++e)
      expert_backward(s, e, share, d_share);

    ops::activate_backward(s.cpu, Activation::Softmax, share, d_share, d_share);
    router.weights_backward(s, s[x].rows(), d_share);
    if (s.grad(x))
      router.matrix.backward(s, d_share, s.grad(x).rows(), product_scratch, ops::Write::Add);
  }

private:
  struct Linear {
    WeightProduct matrix;
    Slot bias;

    void forward(const Step &s, const Tensor &x, const Tensor &y, Slot scratch) const {
      matrix.forward(s, x, y, scratch, {.bias = s[bias]});
    }
    void weights_backward(const Step &s, const Tensor &x, const Tensor &dy) const {
      matrix.weight_backward(s, x, dy);
      if (s.grad(bias))
        ops::sum(s.cpu, dy, s.grad(bias));
    }
  };
  struct Expert {
    Linear gate, up, down;
  };
  /// With a row for each of an expert's tokens.
  struct Activations {
    Tensor input, gate, up, gated, output;
  };

  /// Rows of `wide` and `hidden`, and scratch for products of as many.
  struct Room {
    size_t first, rows;
    Slot scratch;
  };

  Room whole_room() const { return {0, routing.teams() * team_rows, product_scratch}; }

  /// The bands of streamed matrices come from one cache, which serves one thread at a time.
  bool is_streamed(const Step &s) const {
    for (size_t team = 0; team < routing.teams(); ++team)
      for (const int32_t e : routing.experts_of(s, team))
        for (const Linear *linear : {&experts[e].gate, &experts[e].up, &experts[e].down})
          if (const auto *matrix = s.packed(linear->matrix.slot());
              matrix && !dynamic_cast<const ops::PackedMatrix *>(matrix))
            return true;
    return false;
  }

  template <class Visit>
  static void for_each_token(const Step &s, std::span<const int32_t> tokens, Visit visit) {
    constexpr size_t tokens_per_task = 16;
    s.cpu.parallel_ranges(tokens.size(), tokens_per_task, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        visit(i, static_cast<size_t>(tokens[i]));
    });
  }

  /// Fills `routing`, and returns each expert's share in each token's output.
  Tensor route(const Step &s) const {
    const Tensor in = s[x].rows(), scores = s[shares].memory_as({in.size(0), experts.size()});
    router.forward(s, in, scores, product_scratch);
    routing.choose(s, scores, options.normalize);
    ops::activate(s.cpu, Activation::Softmax, scores, scores);

    for (size_t e = 0; e < experts.size(); ++e)
      if (!routing.tokens_of(s, e).empty())
        for (const Linear *linear : {&experts[e].gate, &experts[e].up, &experts[e].down})
          if (const auto *matrix = s.packed(linear->matrix.slot()))
            matrix->expect();
    return scores;
  }

  void run_team(const Step &s, size_t team, const Tensor &share, const Room &room) const {
    const Tensor out = s[team_outputs].at(0, team).slice(0, 0, share.size(0));
    ops::fill(s.cpu, 0, out);
    for (const int32_t e : routing.experts_of(s, team))
      for (auto rest = routing.tokens_of(s, e); !rest.empty();) {
        const auto tokens = rest.first(std::min(room.rows, rest.size()));
        rest = rest.subspan(tokens.size());
        const Tensor result = run_expert(s, e, tokens, room).output;
        for_each_token(s, tokens, [&](size_t i, size_t token) {
          ops::scale(s.cpu, result.at(0, i), share(token, e), out.at(0, token), ops::Write::Add);
        });
      }
  }

  Activations run_expert(const Step &s, size_t e, std::span<const int32_t> tokens,
                         const Room &room) const {
    const auto part = [&](Slot slot, size_t index) {
      return s[slot].at(0, index).slice(0, room.first, tokens.size());
    };
    const Activations a{part(wide, 0), part(hidden, 0), part(hidden, 1), part(hidden, 2),
                        part(wide, 1)};
    for_each_token(s, tokens, [&](size_t i, size_t token) {
      ops::copy(s.cpu, s[x].rows().at(0, token), a.input.at(0, i));
    });
    experts[e].gate.forward(s, a.input, a.gate, room.scratch);
    experts[e].up.forward(s, a.input, a.up, room.scratch);
    if (options.swiglu_limit)
      ops::clamped_swiglu(s.cpu, a.gate, a.up, options.swiglu_alpha, *options.swiglu_limit,
                          a.gated);
    else
      ops::gated(s.cpu, Activation::Swish, a.gate, a.up, a.gated);
    experts[e].down.forward(s, a.gated, a.output, room.scratch);
    return a;
  }

  void expert_backward(const Step &s, size_t e, const Tensor &share, const Tensor &d_share) const {
    const auto &[gate, up, down] = experts[e];
    const auto tokens = routing.tokens_of(s, e);
    if (tokens.empty()) {
      for (const Linear *linear : {&gate, &up, &down})
        for (const Slot slot : {linear->matrix.slot(), linear->bias})
          if (s.grad(slot))
            ops::fill(s.cpu, 0, s.grad(slot));
      return;
    }

    const Activations a = run_expert(s, e, tokens, whole_room());
    const Tensor &d_output = a.output;
    for_each_token(s, tokens, [&](size_t i, size_t token) {
      const Tensor dy = s.grad(y).rows().at(0, token), output = a.output.at(0, i);
      ops::multiply(s.cpu, dy, output, output);
      ops::sum(s.cpu, output, d_share.at(0, token).slice(0, e, 1));
      ops::scale(s.cpu, dy, share(token, e), d_output.at(0, i));
    });

    const Tensor gradients = s[d_hidden].slice(1, 0, tokens.size());
    const Tensor d_gate = gradients.at(0, 0), d_up = gradients.at(0, 1),
                 d_gated = gradients.at(0, 2);
    down.weights_backward(s, a.gated, d_output);
    down.matrix.backward(s, d_output, d_gated, product_scratch);
    if (options.swiglu_limit) {
      ops::clamped_swiglu_backward(s.cpu, a.gate, a.up, options.swiglu_alpha, *options.swiglu_limit,
                                   d_gated, d_gate, d_up);
    } else {
      ops::gated(s.cpu, Activation::Swish, a.gate, d_gated, d_up);
      ops::gated_backward(s.cpu, Activation::Swish, a.gate, a.up, d_gated, d_gate);
    }
    gate.weights_backward(s, a.input, d_gate);
    up.weights_backward(s, a.input, d_up);
    if (!s.grad(x))
      return;

    const Tensor &d_input = a.input;
    gate.matrix.backward(s, d_gate, d_input, product_scratch);
    up.matrix.backward(s, d_up, d_input, product_scratch, ops::Write::Add);
    for_each_token(s, tokens, [&](size_t i, size_t token) {
      ops::copy(s.cpu, d_input.at(0, i), s.grad(x).rows().at(0, token), ops::Write::Add);
    });
  }

  Options options;
  Linear router;
  std::vector<Expert> experts;
  ExpertRouting routing;
  size_t team_rows = 0;
  std::vector<Slot> team_scratch;
  Slot x, y, product_scratch, shares, team_outputs, wide, hidden, d_shares, d_hidden;
};

template LayerType layer_type<MixtureOfExperts>();

} // namespace nntrainer
