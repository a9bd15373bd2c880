#include "nntrainer/models/finetune/adapter.h"

#include "nntrainer/models/pretrained/weight_views.h"
#include "nntrainer/tensor/ops/matmul.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer {
namespace {

struct Projection {
  std::string_view name, stem;
};

constexpr Projection projections[] = {
    {"q", "attn_q"},      {"k", "attn_k"},      {"v", "attn_v"},  {"qkv", "attn_qkv"},
    {"o", "attn_output"}, {"gate", "ffn_gate"}, {"up", "ffn_up"}, {"down", "ffn_down"}};

std::string_view projection_of(const WeightSite &site) {
  const auto *found = std::ranges::find(projections, site.stem, &Projection::stem);
  return found == std::end(projections) ? "" : found->name;
}

/// It also takes PEFT's "q_proj" for "q".
std::vector<std::string> checked_projections(std::span<const WeightSite> sites,
                                             std::span<const std::string> wanted) {
  std::vector<std::string> known, chosen;
  for (const WeightSite &site : sites)
    if (std::ranges::count(known, projection_of(site)) == 0)
      known.emplace_back(projection_of(site));
  for (const std::string &given : wanted) {
    std::string &name = chosen.emplace_back(lower_case(trim(given)));
    if (constexpr std::string_view ending = "_proj"; name.ends_with(ending))
      name.resize(name.size() - ending.size());
    if (std::ranges::count(known, name) == 0)
      fail("the model has no projection \"{}\" to adapt; it has {}", given, join(known, ", "));
  }
  return wanted.empty() ? known : chosen;
}

/// Its rows are drawn when they are asked for, so that only the trainer's copy takes memory.
StoredWeight uniform_weight(size_t row_count, size_t row_length, float bound, Random random) {
  return {DataType::FP32, row_count, row_length, [=](size_t first, size_t count) {
            HeldTensor rows = HeldTensor::allocate({count, row_length});
            for (size_t row = 0; row < count && bound > 0; ++row)
              std::ranges::generate(rows.tensor.at(0, row).values(),
                                    [=, stream = random.fork(first + row)]() mutable {
                                      return stream.uniform(-bound, bound);
                                    });
            return rows;
          }};
}

HeldTensor product_of(Cpu &cpu, const Tensor &left, const Tensor &right) {
  HeldTensor product = HeldTensor::allocate({left.size(0), right.size(1)});
  ops::matmul(cpu, left, right, product.tensor);
  return product;
}

double dot(const HeldTensor &x, const HeldTensor &y) {
  const std::span<const float> values = x.tensor.values();
  return std::inner_product(values.begin(), values.end(), y.tensor.data(), 0.);
}

/// ‖b·a‖², which is also the trace of bᵀb · a·aᵀ. The smaller product is never larger than the
/// factors, whatever rank a file gives them.
double squared_norm_of_product(Cpu &cpu, const Tensor &b, const Tensor &a) {
  if (const size_t rank = a.size(0); rank <= b.size(0) * a.size(1) / rank)
    return dot(product_of(cpu, b.transposed(), b), product_of(cpu, a, a.transposed()));
  const HeldTensor product = product_of(cpu, b, a);
  return dot(product, product);
}

} // namespace

std::vector<WeightSite> adaptable_sites(const Pretrained &base) {
  std::vector<WeightSite> sites = make_blueprint(*base.hyperparameters).sites;
  std::erase_if(sites,
                [](const WeightSite &site) { return site.is_bias || projection_of(site).empty(); });
  return sites;
}

std::string layer_of(const WeightSite &site) { return site.name.substr(0, site.name.rfind('.')); }

Adapter new_adapter(const Pretrained &base, const AdapterShape &shape, Random random) {
  constexpr size_t most_rank = 1024;
  if (shape.rank < 1 || shape.rank > most_rank)
    fail("an adapter's rank is from 1 to {}, not {}", most_rank, shape.rank);
  const std::vector<WeightSite> sites = adaptable_sites(base);
  const std::vector<std::string> chosen =
      at_place(base.path + ":", [&] { return checked_projections(sites, shape.projections); });
  Adapter adapter;
  for (const WeightSite &site : sites)
    if (std::ranges::count(chosen, projection_of(site)) > 0)
      adapter[layer_of(site)] = {uniform_weight(shape.rank, site.inputs,
                                                1 / std::sqrt(static_cast<float>(site.inputs)),
                                                random.fork(site.name)),
                                 uniform_weight(site.outputs, shape.rank, 0, random),
                                 shape.alpha.value_or(2 * static_cast<float>(shape.rank))};
  return adapter;
}

Pretrained with_adapter(Pretrained base, const Adapter &adapter) {
  for (Section &layer : base.description.layers)
    if (const auto found = adapter.find(layer.name); found != adapter.end()) {
      const LowRankUpdate &update = found->second;
      layer.set("lora_rank", std::to_string(update.rank()));
      layer.set("lora_alpha", Value<float>::print(update.alpha));
      base.weights[layer.name + ".loraA"] = transposed(update.a);
      base.weights[layer.name + ".loraB"] = transposed(update.b);
    }
  return base;
}

Pretrained merged(Pretrained base, const Adapter &adapter, DataType type) {
  for (const auto &[layer, update] : adapter) {
    const std::string name = layer + ".weight";
    StoredWeight &weight = base.weights.at(name);
    const DataType kept = weight.type == DataType::FP32 ? weight.type : type;
    weight = converted(plus_product(weight, update.scale(), update.b, update.a), kept, name);
  }
  return base;
}

double norm_of(Cpu &cpu, const Adapter &adapter) {
  double squares = 0;
  for (const auto &[layer, update] : adapter)
    squares += update.scale() * update.scale() *
               squared_norm_of_product(cpu, update.b.all().tensor, update.a.all().tensor);
  return std::sqrt(squares);
}

} // namespace nntrainer
