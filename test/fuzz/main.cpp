// libFuzzer's entry points. Beside its own flags, the program takes:
//   --parser=NAME       the parser to fuzz
//   --accept-all        counts a refusal as a finding, which shows that the seeds are valid files
//   --add-seeds=FOLDER  only writes seeds

#include "nntrainer/base/error.h"
#include "test/fuzz/parsers.h"

#include <sys/time.h>
#include <xxhash.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

// These stand in for the library's, so that every checksum matches and none shields the code
// behind it.
XXH64_hash_t XXH3_64bits_withSeed(const void *, size_t, XXH64_hash_t) { return 0; }
XXH64_hash_t XXH3_64bits_digest(const XXH3_state_t *) { return 0; }

namespace nntrainer::fuzz {
namespace {

struct Parser {
  std::string_view name;
  void (*read)(const Input &);
  std::vector<std::string_view> files;
  /// Of CPU time for one input, with the sanitizers' slowdown of some twenty times.
  time_t most_seconds = 10;
};

const Parser parsers[] = {
    {"ini", read_ini, {"model.ini", "part.ini"}},
    {"gguf", read_gguf, {"model.gguf"}},
    {"safetensors",
     read_safetensors,
     {"model.safetensors", "model.ini", "config.json", "generation_config.json",
      "tokenizer_config.json", "model.safetensors.index.json", "shard.safetensors"}},
    {"bin", read_bin, {"model.bin", "model.ini", "config.json", "nntr_config.json"}},
    {"idx", read_idx, {"x.idx", "y.idx"}},
    {"npy", read_npy, {"x.npy", "y.npy"}},
    {"csv", read_csv, {"x.csv", "y.csv"}},
    {"jsonl", read_jsonl, {"samples.jsonl", "samples.txt"}},
    {"tokenizer",
     read_tokenizer,
     {"tokenizer.json", "tokenizer.gguf", "tokenizer_config.json", "text"}},
    // The stated limits of these two allow a few seconds' work.
    {"template", read_template, {"template", "question"}, 60},
    {"onnx", read_onnx, {"model.onnx", "weights"}, 60}};

const Parser *chosen = nullptr;
bool must_accept = false;

void choose(std::string_view name) {
  for (const Parser &parser : parsers)
    if (parser.name == name)
      chosen = &parser;
}

/// libFuzzer's own limit goes by the clock, and so would blame the input for a busy machine.
void limit_cpu_time(time_t seconds) {
  std::signal(SIGPROF, [](int) { std::abort(); });
  const itimerval once{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &once, nullptr);
}

/// Changes of single bytes seldom take a number in a text to the edge of its range.
size_t replace_a_number(uint8_t *data, size_t size, size_t most, std::minstd_rand &random) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view edges[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "4",
                                        "5",
                                        "8",
                                        "17",
                                        "32",
                                        "33",
                                        "256",
                                        "-1",
                                        "4096",
                                        "65535",
                                        "16777216",
                                        "1073741824",
                                        "2147483647",
                                        "4294967296",
                                        "1e-45",
                                        "1e38",
                                        "1e300",
                                        "9223372036854775807",
                                        "18446744073709551615"};
  std::string text{data, data + size};
  const size_t first = text.find_first_of(digits, random() % (size + 1));
  if (first == std::string::npos)
    return 0;
  text.replace(first, text.find_first_not_of(digits, first) - first,
               edges[random() % std::size(edges)]);
  return text.size() > most ? 0 : std::ranges::copy(text, data).out - data;
}

} // namespace
} // namespace nntrainer::fuzz

using namespace nntrainer::fuzz;

extern "C" int LLVMFuzzerInitialize(int *count, char ***arguments) {
  for (const std::string_view argument : std::span{*arguments, static_cast<size_t>(*count)}) {
    const std::string value{argument.substr(argument.find('=') + 1)};
    must_accept |= argument == "--accept-all";
    if (argument.starts_with("--parser="))
      choose(value);
    if (argument.starts_with("--add-seeds=")) {
      add_written_seeds(value);
      std::exit(0);
    }
  }
  if (!chosen)
    nntrainer::fail("name a parser, as in --parser=ini");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  limit_cpu_time(chosen->most_seconds);
  try {
    chosen->read(Input{{reinterpret_cast<const char *>(data), size}, chosen->files});
  } catch (const nntrainer::Error &) {
    if (must_accept && size > 0) // libFuzzer always tries the empty input
      throw;
  }
  limit_cpu_time(0);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random{seed};
  const size_t changed = random() % 4 == 0 ? replace_a_number(data, size, most, random) : 0;
  return changed > 0 ? changed : LLVMFuzzerMutate(data, size, most);
}
