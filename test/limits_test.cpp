// The limits of docs/limits.md that keep a small file from asking for much.

#include "nntrainer/formats/gguf.h"
#include "nntrainer/formats/json_nesting.h"
#include "nntrainer/formats/npy.h"
#include "nntrainer/models/finetune/text_samples.h"
#include "nntrainer/models/model_file.h"
#include "nntrainer/models/pretrained/hyperparameters.h"
#include "test/support/errors.h"
#include "test/support/files.h"
#include "test/support/models.h"

#include <filesystem>

namespace nntrainer::test {
namespace {

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0)
    all += text;
  return all;
}

template <class... T> std::string packed(T... numbers) {
  return (std::string{reinterpret_cast<const char *>(&numbers), sizeof numbers} + ...);
}

class Limits : public testing::Test {
protected:
  /// A file with a hole at its end, which takes no room.
  std::string write_sparse(std::string_view name, std::string_view start, size_t size) const {
    std::string path = folder.write(name, start);
    std::filesystem::resize_file(path, size);
    return path;
  }

  Tokenizer tokenizer(std::string_view more, std::string_view vocab = R"("a": 0)") const {
    return Tokenizer::from_json(folder.write(
        "tokenizer.json",
        fmt::format(R"({{{} "model": {{"merges": [], "vocab": {{{}}}}}}})", more, vocab)));
  }

  Tokenizer normalizing(std::string_view step, size_t times) const {
    return tokenizer(fmt::format(R"("normalizer": {{"type": "Sequence", "normalizers": [{}{}]}},)",
                                 repeated(std::string{step} + ",", times - 1), step));
  }

  TempFolder folder;
};

TEST_F(Limits, AnEmptyAxisDoesNotExcuseTheOthers) {
  Shape{0, 1 << 20, 1 << 20}.check_size();
  EXPECT_TRUE(fails_with([] { Shape{0, 1 << 20, 1 << 21}.check_size(); }, {"too large"}));
}

TEST_F(Limits, NoCountOrLengthTakesAGgufHeaderBeyondItsLimit) {
  constexpr uint64_t none = 0, one = 1, many = 1 << 27;
  const std::string key = packed(none, one, one, 'k');
  for (const std::string &start : {packed(many, none), packed(none, many), packed(none, one, many),
                                   key + packed(9u, 8u, many), key + packed(8u, many)}) {
    const std::string path = write_sparse("m.gguf", "GGUF" + packed(3u) + start, size_t{1} << 32);
    EXPECT_TRUE(fails_with([&] { GgufFile{path}; }, {"limit of 128 MiB"}));
  }
}

TEST_F(Limits, GgufTensorsCannotShareTheirBytes) {
  constexpr uint64_t none = 0, one = 1, two = 2, floats = 8;
  const std::string header = "GGUF" + packed(3u, two, none) +
                             packed(one, 'a', 1u, floats, 0u, none) +
                             packed(one, 'b', 1u, floats, 0u, none);
  const std::string path = write_sparse("m.gguf", header, round_up(header.size(), 32) + 4 * floats);
  EXPECT_TRUE(fails_with([&] { GgufFile{path}; }, {"tensors overlap"}));
}

TEST_F(Limits, ARunHasFewKindsOfOptimizerState) {
  const auto model = model_of("[model]; [a]; type=fully_connected; unit=1; input_shape=1");
  Snapshot &snapshot = model->snapshot();
  snapshot.training = TrainingState{};
  for (size_t kind = 0; kind <= 64; ++kind)
    snapshot.training->optimizer[std::to_string(kind)] = snapshot.weights;
  model->save(folder.path("m.gguf"), FileFormat::Gguf);
  EXPECT_TRUE(fails_with([&] { ModelFile{folder.path("m.gguf")}.snapshot(model->graph); },
                         {"more than 64 kinds"}));
}

TEST_F(Limits, JsonNestingIsCountedOutsideStrings) {
  check_json_nesting(repeated("[{", 32) + R"("\"[[", "\\")" + repeated("}]", 32));
  EXPECT_TRUE(fails_with([] { check_json_nesting(R"("\\")" + repeated("[", 65)); }, {"64 deep"}));
}

TEST_F(Limits, SamplesAreNotNestedWithoutEnd) {
  const Pretrained model = open_pretrained(source_path("test/fixtures/llm/llama"), nullptr);
  const auto read = [&](std::string_view name, std::string_view first) {
    return read_text_samples(folder.write(name, std::string{first} + repeated("[", 100)), model, 8,
                             nullptr);
  };
  EXPECT_TRUE(
      fails_with([&] { read("a.jsonl", "{\"text\": \"a\"}\n"); }, {"a.jsonl:2:", "64 deep"}));
  EXPECT_FALSE(read("a.txt", "").empty());
}

TEST_F(Limits, AnArrayHasAsFewAxesAsInNumPy) {
  const auto open = [&](size_t axes) {
    const std::string header =
        "{'descr': '|u1', 'fortran_order': True, 'shape': (" + repeated("1,", axes) + ")}";
    const std::string start =
        std::string{npy_magic} + packed('\1', '\0', static_cast<uint16_t>(header.size()));
    return read_npy_header(InputFile{folder.write("x.npy", start + header + "x")});
  };
  EXPECT_EQ(open(64).axes.size(), 64);
  EXPECT_TRUE(fails_with([&] { open(65); }, {"65 axes"}));
}

TEST_F(Limits, FewLinesCannotMakeCountlessTensors) {
  EXPECT_TRUE(
      fails_with([] { model_of("[model]; [a]; type=split; axis=3; input_shape=2000000000"); },
                 {"[a] a layer has at most 131072"}));
  std::string splits = "[model];";
  for (size_t layer = 0; layer < 9; ++layer)
    splits += fmt::format("[l{}]; type=split; axis=3; input_shape=130000;", layer);
  EXPECT_TRUE(fails_with([&] { model_of(splits); }, {"[l", "at most 1048576 tensors"}));
}

TEST_F(Limits, EveryLayerOfAChainOfSharingFindsTheOwner) {
  std::string layers = "[model]; [in]; type=input; input_shape=1;";
  constexpr size_t count = 50;
  for (size_t layer = 0; layer < count; ++layer)
    layers += fmt::format("[l{}]; type=fully_connected; unit=1; shared_from=l{};", layer,
                          std::min(layer + 1, count - 1));
  const auto model = model_of(layers);
  ASSERT_EQ(model->graph.weights.size(), 2);
  EXPECT_EQ(model->graph.weights[0].name(), "l49.weight");
  EXPECT_EQ(model->graph.weights[0].users.size(), count);
}

TEST_F(Limits, ExpertsAreCountedOverAllLayers) {
  Hyperparameters sizes =
      *open_pretrained(source_path("test/fixtures/llm/qwen3_moe"), nullptr).hyperparameters;
  sizes.experts = 4096;
  sizes.set_block_count(32);
  sizes.check();
  sizes.set_block_count(33);
  EXPECT_TRUE(fails_with([&] { sizes.check(); }, {"experts in all layers"}));
}

TEST_F(Limits, ATokenizerCannotMultiplyItsText) {
  const std::string doubling =
      R"({"type": "Replace", "pattern": {"String": "a"}, "content": "aa"})";
  const std::string text = repeated("a", 1000);
  constexpr auto plain = Tokenizer::Specials::AsText;
  EXPECT_EQ(normalizing(doubling, 5).encode(text, plain).size(), 32'000);
  EXPECT_TRUE(
      fails_with([&] { normalizing(doubling, 64).encode("a", plain); }, {"32 times as long"}));
  EXPECT_TRUE(fails_with([&] { normalizing(doubling, 65); }, {"limit of 64"}));
}

TEST_F(Limits, ATokenizersPartsAreShort) {
  const std::string pattern = R"({"type": "Replace", "content": "", "pattern": {"Regex": ")";
  EXPECT_TRUE(fails_with([&] { normalizing(pattern + repeated("{", 20'000) + "\"}}", 1); },
                         {"limit is 16384"}));
  EXPECT_TRUE(fails_with(
      [&] { tokenizer(R"("added_tokens": [{"content": ")" + repeated("a", 4097) + "\"}],"); },
      {"limit is 4096"}));
  EXPECT_TRUE(fails_with([&] { tokenizer("", R"("a": 16000000)"); }, {"ids without a token"}));
  const std::string path = write_sparse("tokenizer.json", "{", size_t{257} << 20);
  EXPECT_TRUE(fails_with([&] { Tokenizer::from_json(path); }, {"limit is 256 MiB"}));
}

TEST_F(Limits, TheIdOfAnAddedTokenIsAWholeNumber) {
  folder.write("tokenizer_config.json", R"({"added_tokens_decoder": {"1e99": {"content": "b"}}})");
  EXPECT_TRUE(fails_with([&] { tokenizer(""); }, {"added_tokens_decoder", "at most"}));
}

} // namespace
} // namespace nntrainer::test
