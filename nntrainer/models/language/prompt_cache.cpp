#include "nntrainer/models/language/prompt_cache.h"

#include "nntrainer/base/file.h"
#include "nntrainer/formats/gguf.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/models/checksum.h"
#include "nntrainer/models/language/streamed_matrix.h"

#include <algorithm>
#include <filesystem>

namespace nntrainer {
namespace {

const std::string architecture = "nntrainer-prompt-cache";
const std::string model_key = "nntrainer.prompt_cache.model";
const std::string tokens_key = "nntrainer.prompt_cache.tokens";
const std::string checksum_key = "nntrainer.prompt_cache.checksum";

/// Covers every weight, since models that were fine-tuned from one base differ in nothing else.
uint64_t fingerprint(Decoder &decoder) {
  std::vector<const StoredWeight *> weights;
  Checksum whole;
  whole.add(print_ini(decoder.files.description));
  for (const auto &[name, weight] : decoder.files.weights) {
    whole.add(fmt::format("{} {}", name, traits_of(weight.type).name));
    weights.push_back(weight.original ? weight.original.get() : &weight);
  }
  std::vector<uint64_t> parts(weights.size());
  decoder.model.cpu.parallel_for(weights.size(), [&](size_t index) {
    const StoredWeight &weight = *weights[index];
    Checksum part;
    for (size_t first = 0, step = rows_per_piece(weight); first < weight.row_count; first += step)
      part.add(weight.rows(first, std::min(step, weight.row_count - first)).tensor.bytes());
    parts[index] = part.value;
  });
  whole.add(parts);
  return whole.value;
}

/// Calls `visit` with the bytes of each contiguous matrix of [positions, width].
template <class Visit> void for_each_matrix(const Tensor &state, const Visit &visit) {
  if (state.rank() == 2)
    return visit(state.bytes());
  for (size_t index = 0; index < state.size(0); ++index)
    for_each_matrix(state.at(0, index), visit);
}

uint64_t checksum_of(const std::vector<TokenId> &tokens, std::span<const Tensor> states) {
  Checksum checksum;
  checksum.add(tokens);
  for (const Tensor &state : states)
    for_each_matrix(state, [&](std::span<const std::byte> bytes) { checksum.add(bytes); });
  return checksum.value;
}

/// Whether a file that cannot be parsed is empty, or starts as a cache does.
bool was_a_cache(const std::string &path) {
  const std::string start = InputFile{path}.read_start(128);
  return start.empty() || start.find(architecture) != std::string::npos;
}

/// Why the file cannot be used, or "" if the decoder now has its tokens.
std::string restore(Decoder &decoder, const std::string &path, uint64_t model) {
  std::optional<GgufFile> opened;
  try {
    opened.emplace(path);
  } catch (const Error &) {
    if (was_a_cache(path))
      return "is damaged";
    throw;
  }
  const GgufFile &file = *opened;
  const auto *maker = std::get_if<uint64_t>(file.find(model_key));
  const auto *listed = std::get_if<std::vector<TokenId>>(file.find(tokens_key));
  const auto *checksum = std::get_if<uint64_t>(file.find(checksum_key));
  if (!maker && !listed && !checksum)
    fail("{}: this is no prompt cache, and will not be overwritten; name another file", path);
  if (!maker || !listed || !checksum)
    return "is damaged";
  if (*maker != model)
    return "was made by another model";
  const std::vector<TokenId> &tokens = *listed;
  if (tokens.size() > decoder.context())
    return "is longer than the context";

  decoder.rewind(0);
  const std::vector<Tensor> states = decoder.cache(tokens.size());
  if (!std::ranges::equal(states, file.tensors(), [](const Tensor &ours, const NamedTensor &read) {
        return ours.type() == read.tensor.type() && ours.elements() == read.tensor.elements();
      }))
    return "has another layout";
  for (size_t index = 0; index < states.size(); ++index) {
    const std::span<std::byte> stored = file.tensors()[index].tensor.bytes();
    const std::byte *next = stored.data();
    for_each_matrix(states[index], [&](std::span<std::byte> bytes) {
      std::copy_n(next, bytes.size(), bytes.data());
      next += bytes.size();
    });
    release_pages(stored, file.bytes());
  }
  if (*checksum != checksum_of(tokens, states))
    return "is damaged";
  decoder.assume(tokens);
  return "";
}

void save(Decoder &decoder, const std::string &path, uint64_t model) {
  const std::vector<TokenId> tokens{decoder.tokens().begin(), decoder.tokens().end()};
  const std::vector<Tensor> states = decoder.cache(tokens.size());
  std::vector<NamedTensor> tensors;
  tensors.reserve(states.size());
  for (const Tensor &state : states)
    tensors.push_back({fmt::format("state.{}", tensors.size()), state});
  const std::pair<std::string, GgufValue> metadata[] = {
      {"general.architecture", architecture},
      {model_key, model},
      {tokens_key, tokens},
      {checksum_key, checksum_of(tokens, states)}};
  write_gguf(path, metadata, tensors);
}

} // namespace

size_t start_from_cache(Decoder &decoder, std::span<const TokenId> tokens,
                        const std::string &path) {
  if (tokens.empty())
    return 0;
  const uint64_t model = fingerprint(decoder);
  size_t stored = 0;
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    if (const std::string fault = restore(decoder, path, model); fault.empty())
      stored = decoder.keep_start_of(tokens);
    else
      decoder.model.environment.warn(
          fmt::format("{}: the prompt cache {}, so it is made again", path, fault));
  }
  if (stored == tokens.size())
    return stored;
  check_room_for(path, 0);
  const size_t known = decoder.keep_start_of(tokens);
  decoder.append(tokens.subspan(known), tokens.size(), [](size_t, const Tensor &) {});
  save(decoder, path, model);
  return known;
}

} // namespace nntrainer
