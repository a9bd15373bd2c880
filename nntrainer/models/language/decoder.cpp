#include "nntrainer/models/language/decoder.h"

#include "nntrainer/base/machine_memory.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// The graph, the plan and the stores, by measurement.
constexpr size_t bookkeeping_bytes_per_weight = 2048;

Description chunked(const Pretrained &files, const DecoderOptions &options) {
  Description description = in_usual_precision(files);
  description.model.set("batch_size", std::to_string(options.chunk));
  description.optimizer = description.scheduler = std::nullopt; // those are for fine-tuning
  return description;
}

Environment for_decoding(Environment environment, const Pretrained &files, size_t context) {
  check_context(files, context);
  environment.context = context > 0 ? context : files.context;
  environment.stored_type = stored_types(files);
  return environment;
}

size_t as_megabytes(size_t bytes) { return divide_up(bytes, size_t{1} << 20); }

} // namespace

Decoder::Decoder(Pretrained given, Environment environment, const DecoderOptions &options)
    : files{std::move(given)}, options{options},
      model{chunked(files, options), for_decoding(std::move(environment), files, options.context)},
      chunk_ids(options.chunk) {
  for (const Weight &weight : model.graph.weights)
    if (!files.weights.contains(weight.name()))
      fail("{}: the model has no weights for {}", files.path, weight.name());
  plan_memory(model.graph.weights.size() * bookkeeping_bytes_per_weight);
}

PlanOptions Decoder::plan_options() const {
  constexpr size_t most_rows = 48;
  const size_t affordable = options.memory_limit / 16 / (files.vocabulary * sizeof(float));
  return {.tail_rows =
              options.memory_limit > 0 ? std::clamp<size_t>(affordable, 1, most_rows) : most_rows};
}

void Decoder::plan_memory(size_t graph_bytes) {
  const Plan plan{model.graph, plan_options()};
  size_t bytes_per_token = 0;
  for (const Tensor &state : plan.states)
    bytes_per_token += divide_up(state.bytes().size(), model.graph.context);

  const size_t limit = options.memory_limit;
  usable_context = model.graph.context;
  if (limit > 0 && options.context == 0 && bytes_per_token > 0)
    usable_context = std::clamp<size_t>(limit / 4 / bytes_per_token, 1, usable_context);
  cache_bytes = usable_context * bytes_per_token;
  working_bytes = plan.arena_bytes + model.cpu.threads() * Cpu::workspace_bytes;

  const auto [least, most] = weight_bytes(model.cpu, model.graph, files);
  weight_budget = most;
  if (const auto lookahead = files.stream_lookahead) {
    const size_t blocks = std::max<size_t>(plan.states.size() / 2, 1);
    weight_budget = std::min(most, least + most / blocks * std::min(blocks, *lookahead + 1));
  }
  if (limit == 0)
    return;

  const size_t fixed = program_bytes + options.spent_bytes + graph_bytes + working_bytes;
  if (limit < fixed + cache_bytes + least) {
    // The defaults grow with the limit: a quarter for the cache, and a sixteenth for logits.
    const size_t enough =
        options.context > 0 ? fixed + cache_bytes + least : (fixed + least) * 4 / 3;
    needed_limit = enough * 11 / 10;
  }
  weight_budget = needed_limit > 0 ? least : std::min(weight_budget, limit - fixed - cache_bytes);
}

void Decoder::check_memory() const {
  if (needed_limit > 0)
    fail("{}: the model cannot run in {} bytes; it needs a memory limit of at least {}M",
         files.path, options.memory_limit, as_megabytes(needed_limit));
}

Executor &Decoder::loaded() {
  if (executor)
    return *executor;
  check_memory();
  // The cache is left out, as it takes memory only for the tokens that come.
  check_machine_holds(working_bytes + weight_budget, files.path + ": running this model",
                      "try a memory limit, or a narrower type");
  const TensorStore weights = load_weights(model.cpu, model.graph, files, weight_budget, matrices);
  for (size_t index = 0; index < weights.size() && options.memory_limit == 0; ++index)
    if (weights[index].packed)
      matrices[model.graph.weights[index].name()] = weights[index];
  return executor.emplace(model.graph, plan_options(), weights, model.cpu, model.profiler());
}

void Decoder::share_matrices_of(const Decoder &other) { matrices = other.matrices; }

size_t Decoder::keep_start_of(std::span<const TokenId> prompt) {
  rewind(std::ranges::mismatch(sequence, prompt).in1 - sequence.begin());
  return sequence.size();
}

void Decoder::append(std::span<const TokenId> tokens, size_t first_wanted, LogitsSink sink) {
  if (sequence.size() + tokens.size() > context())
    fail("{} do not fit into the context of {}", count_of(sequence.size() + tokens.size(), "token"),
         context());
  files.check_tokens(tokens);

  Executor &run = loaded();
  const size_t tail_rows = plan_options().tail_rows;
  for (size_t start = 0; start < tokens.size(); start += options.chunk) {
    const auto chunk = tokens.subspan(start, std::min(options.chunk, tokens.size() - start));
    std::ranges::copy(chunk, chunk_ids.begin());
    const Tensor ids{chunk_ids.data(), {chunk.size(), 1, 1, 1}};
    run.feed(ids, sequence.size());
    sequence.insert(sequence.end(), chunk.begin(), chunk.end());
    for (size_t row = std::max(first_wanted, start) - start; row < chunk.size(); row += tail_rows)
      sink(start + row, run.finish(row, std::min(tail_rows, chunk.size() - row)).rows());
  }
}

std::span<float> Decoder::append(std::span<const TokenId> tokens) {
  std::span<float> last;
  append(tokens, tokens.size() - 1, [&](size_t, const Tensor &logits) { last = logits.values(); });
  return last;
}

std::vector<Tensor> Decoder::cache(size_t count) {
  std::vector<Tensor> states = loaded().states();
  for (Tensor &state : states)
    state = state.slice(state.rank() - 2, 0, count);
  return states;
}

} // namespace nntrainer
