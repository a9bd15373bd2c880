#include "nntrainer/formats/tensor_file.h"
#include "nntrainer/graph/tensor_types.h"
#include "nntrainer/models/pretrained/json_object.h"
#include "nntrainer/models/pretrained/readers.h"
#include "nntrainer/models/pretrained/weight_views.h"
#include "nntrainer/tensor/cpu_backend/blocks/blocks.h"

#include <algorithm>

namespace nntrainer {
namespace {

using enum DataType;

/// The order of a block's weights in the file. A bias follows its matrix, and the three of one
/// expert lie together.
constexpr std::string_view usual_order =
    "attn_norm attn_q attn_q_norm attn_k attn_k_norm attn_v attn_sinks attn_output ffn_norm "
    "post_attention_norm ffn_up ffn_gate ffn_down ffn_gate_inp ffn_up_exps ffn_gate_exps "
    "ffn_down_exps";
/// For the architectures whose names start with NNTR, which compute Q, K and V in one layer.
constexpr std::string_view fused_order =
    "attn_norm attn_q attn_k attn_v attn_q_norm attn_k_norm attn_output ffn_norm "
    "ffn_up ffn_gate ffn_down ffn_gate_inp ffn_up_exps ffn_gate_exps ffn_down_exps";

/// The number of Q4_K's scheme stands before its blocks.
size_t tag_bytes(DataType type) { return type == Q4_K ? sizeof(uint16_t) : 0; }

struct Types {
  DataType matrices, vectors, table, head;

  explicit Types(const JsonObject &config) {
    const auto parse = [&](std::string_view key, std::string_view suffix) {
      const auto text = config.get<std::string>(key);
      TensorTypes types;
      try {
        types = Value<TensorTypes>::parse(fmt::format("{}{}", text, suffix));
      } catch (const Error &error) {
        config.refuse(key, error.what());
      }
      if (types.weights.is_qint4)
        config.refuse(key, "QINT4 has a layout for each build of nntrainer, and is not supported");
      return types;
    };
    const TensorTypes both = parse("model_tensor_type", "");
    matrices = both.weights.type;
    vectors = both.activations;
    table = parse("embedding_dtype", "-FP32").weights.type;
    head = config.has("lmhead_dtype") ? parse("lmhead_dtype", "-FP32").weights.type : table;
  }

  DataType of(const WeightSite &site) const {
    return site.stem == "ffn_gate_inp" ? FP32
           : site.is_vector()          ? vectors
           : site.stem == "token_embd" ? table
           : site.stem == "output"     ? head
                                       : matrices;
  }
};

bool is_interleaved(const WeightSite &site, DataType type) {
  return type == Q4_K || (type == Q4_0 && site.stem != "token_embd");
}

/// Where each weight lies in a file that has neither names nor sizes.
class BinPlan {
public:
  BinPlan(const Hyperparameters &model, const Types &types, std::string_view order) {
    std::vector<WeightSite> sites = make_blueprint(model).sites;
    const std::vector<std::string_view> stems = split(order, ' ');
    std::ranges::stable_sort(sites, {}, [&](const WeightSite &site) {
      return std::pair{site.block                  ? 1 + *site.block
                       : site.stem == "token_embd" ? 0
                                                   : SIZE_MAX,
                       std::ranges::find(stems, site.stem)};
    });
    for (auto first = sites.begin(); first != sites.end();) {
      const auto last = std::find_if(first + 1, sites.end(),
                                     [](const WeightSite &site) { return site.experts == 0; });
      const std::span<const WeightSite> group{first, first->experts ? last : first + 1};
      add(group, types);
      first += std::ssize(group);
    }
  }

  size_t bytes() const { return size; }
  size_t offset_of(const WeightSite &site, size_t expert) const {
    const Place &place = places.at(site.name);
    return place.first + expert * place.stride;
  }

private:
  struct Place {
    size_t first, stride;
  };

  /// One weight, or those that repeat for each expert.
  void add(std::span<const WeightSite> group, const Types &types) {
    const size_t start = size;
    for (const WeightSite &site : group) {
      const DataType type = types.of(site);
      site.shape().check_size();
      if (site.inputs % traits_of(type).block_elements != 0)
        fail("{} is {}, which cannot be stored as {}", site.name, site.shape().text(),
             traits_of(type).name);
      places[site.name].first = size + tag_bytes(type);
      size += tag_bytes(type) + bytes_of(type, site.outputs * std::max<size_t>(site.inputs, 1));
    }
    for (const WeightSite &site : group)
      places[site.name].stride = size - start;
    size = start + (size - start) * group.front().copies();
  }

  std::map<std::string, Place> places;
  size_t size = 0;
};

void check_size(const InputFile &file, const Hyperparameters &model, const Types &types,
                size_t bytes) {
  at_place(file.path() + ":", [&] {
    std::array<std::byte, 32> buffer{};
    const auto start = std::span{buffer}.first(std::min(buffer.size(), file.size()));
    file.read(0, start);
    refuse_failed_download(start);
  });
  // The converters write an output matrix even if it is tied, and nntrainer may add two counters.
  const size_t head = model.is_tied ? model.vocabulary * model.width : 0, counters = 8;
  for (size_t spare : {size_t{0}, bytes_of(FP32, head), bytes_of(types.head, head)})
    if (file.size() == bytes + spare || file.size() == bytes + spare + counters)
      return;
  fail("{}: it has {} bytes, but config.json and nntr_config.json describe {}: {}", file.path(),
       file.size(), bytes,
       file.size() < bytes ? "the file is cut short, or its types are others"
                           : "its sizes or types are others");
}

/// Q4_0 gives the value of largest size in each block the level 0. Read with the wrong number of
/// rows together, many blocks lack that level.
bool reads_as_q4_0(const StoredWeight &stored, size_t rows_together) {
  if (stored.row_count % rows_together != 0)
    return false;
  const HeldTensor rows =
      deinterleaved(stored, rows_together).rows(0, std::min<size_t>(stored.row_count, 64));
  const std::span blocks{rows.tensor.data<BlockQ4_0>(),
                         rows.tensor.elements() / BlockQ4_0::elements};
  return std::ranges::all_of(blocks, [](const BlockQ4_0 &block) {
    return (block.scale & 0x7fff) == 0 || std::ranges::any_of(block.nibbles, [](uint8_t pair) {
             return pair % 16 == 0 || pair / 16 == 0;
           });
  });
}

size_t q4_0_rows_together(const JsonObject &config, const StoredWeight &sample) {
  const auto given = config.find<std::string>("bin_layout");
  if (given == "q4_0x4" || given == "q4_0x8")
    return given == "q4_0x4" ? 4 : 8;
  if (const bool by_four = reads_as_q4_0(sample, 4); !given && by_four != reads_as_q4_0(sample, 8))
    return by_four ? 4 : 8;
  config.refuse(
      "bin_layout",
      "set it to \"q4_0x8\" if the weights were made for x86, or to \"q4_0x4\" if for Arm");
}

} // namespace

void read_causal_lm_weights(Pretrained &model, const Hyperparameters &sizes,
                            const JsonObject &config, const JsonObject &nntr_config) {
  using enum Architecture;
  if (sizes.is(Qwen2) || sizes.is(Gemma3) || sizes.is(Gpt2))
    fail("{}: a folder with nntr_config.json must hold Llama, Qwen3, Qwen3-MoE or gpt-oss, not {}",
         model.path, Value<Architecture>::print(sizes.architecture));
  const auto classes = config.get<std::vector<std::string>>("architectures");
  const bool is_fused = !classes.empty() && classes.front().starts_with("NNTR");
  const Types types{nntr_config};
  const auto file = std::make_shared<InputFile>(
      path_in(model.path, nntr_config.get<std::string>("model_file_name")));
  const BinPlan plan = at_place(model.path + ":", [&] {
    return BinPlan{sizes, types, is_fused ? fused_order : usual_order};
  });
  check_size(*file, sizes, types, plan.bytes());

  std::optional<size_t> q4_0_rows;
  assemble(model, sizes, [&](const WeightSite &site, size_t expert) {
    const DataType type = types.of(site);
    const size_t offset = plan.offset_of(site, expert);
    if (!is_quantized(type) && !site.is_vector() && site.stem != "token_embd")
      return transposed(stored_in(file, offset, type, site.inputs, site.outputs));
    StoredWeight weight =
        stored_in(file, offset, type, site.outputs, std::max<size_t>(site.inputs, 1));
    if (!is_interleaved(site, type))
      return weight;
    if (type == Q4_0 && !q4_0_rows)
      q4_0_rows = q4_0_rows_together(nntr_config, weight);
    const size_t together = type == Q4_0 ? *q4_0_rows : 8;
    if (site.outputs % together != 0)
      fail("{}: {} has {} rows, which cannot lie in groups of {}", file->path(), site.name,
           site.outputs, together);
    return deinterleaved(std::move(weight), together);
  });
}

} // namespace nntrainer
