#include "nntrainer/text/tokenizer.h"
#include "nntrainer/text/tokenizer/families.h"
#include "nntrainer/text/tokenizer_gguf.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <sstream>

// test/command/test_tokenize.py compares the ids with Hugging Face's.
namespace nntrainer::test {
namespace {

using testing::ElementsAre;
using Ids = std::vector<TokenId>;
using Metadata = std::vector<std::pair<std::string, GgufValue>>;
using Pieces = std::vector<Tokenizer::Piece>;
using Strings = std::vector<std::string>;
using enum Tokenizer::Specials;

Tokenizer from_metadata(const Metadata &metadata) {
  const TempFolder folder;
  write_gguf(folder.path("vocab.gguf"), metadata, {});
  return Tokenizer::from_gguf(GgufFile{folder.path("vocab.gguf")});
}

Metadata with(Metadata metadata, const std::string &name, GgufValue value) {
  const std::string key = "tokenizer.ggml." + name;
  std::erase_if(metadata, [&](const auto &entry) { return entry.first == key; });
  metadata.emplace_back(key, std::move(value));
  return metadata;
}

enum : TokenId { unk, bos, eos, first_byte, mark = first_byte + 256, a, b, ab, mark_a, s_end };

Metadata sentencepiece() {
  Strings tokens{"<unk>", "<s>", "</s>"};
  std::vector<int32_t> types{2, 3, 3};
  for (int byte = 0; byte < 256; ++byte)
    tokens.push_back(fmt::format("<0x{:02X}>", byte));
  types.resize(tokens.size(), 6);
  tokens.insert(tokens.end(), {"▁", "a", "b", "ab", "▁a", "s>"});
  types.resize(tokens.size(), 1);
  std::vector<float> scores(tokens.size(), -5);
  scores[ab] = -1;
  return {{"tokenizer.ggml.model", std::string{"llama"}},
          {"tokenizer.ggml.tokens", tokens},
          {"tokenizer.ggml.token_type", types},
          {"tokenizer.ggml.scores", scores}};
}

/// "a" and "b" merge; "<s>" is special and "<t>" is not.
std::string small_json(std::string_view more = "", std::string_view model = "",
                       bool normalized = false) {
  return fmt::format(R"({{"added_tokens": [
      {{"id": 8, "content": "<s>", "special": true, "normalized": {}}},
      {{"id": 9, "content": "<t>", "special": false}}], {}
    "model": {{"merges": [["a", "b"]], {}
      "vocab": {{"a": 0, "b": 1, "ab": 2, "<": 3, "s": 4, ">": 5, "é": 6, "e": 7}}}}}})",
                     normalized, more, model);
}

Tokenizer from_text(std::string_view json) {
  const TempFolder folder;
  return Tokenizer::from_json(folder.write("tokenizer.json", json));
}

class RecordedIds : public testing::TestWithParam<const char *> {};

TEST_P(RecordedIds, AreMatchedAndSurviveExport) {
  const std::string path = shared_path(fmt::format("tokenizers/ggml-vocab-{}.gguf", GetParam()));
  if (path.empty())
    GTEST_SKIP() << "the outside test data is absent";
  const auto tokenizer = Tokenizer::from_gguf(GgufFile{path});
  const auto exported = from_metadata(gguf_metadata(tokenizer, tokenizer.size()));
  const std::string texts = read_file(path + ".inp"), separator = "\n__ggml_vocab_test__\n";
  std::istringstream lines{read_file(path + ".out")};
  size_t count = 0;
  for (size_t at = 0, end = 0; (end = texts.find(separator, at)) != texts.npos; ++count) {
    const std::string text = texts.substr(at, end - at);
    at = end + separator.size();
    std::string line;
    std::getline(lines, line);
    std::istringstream numbers{line};
    const Ids expected{std::istream_iterator<TokenId>{numbers}, {}};
    EXPECT_EQ(tokenizer.encode(text, Parsed), expected) << text;
    EXPECT_EQ(exported.encode(text, Parsed), expected) << text;
    EXPECT_EQ(tokenizer.decode(expected), text);
  }
  EXPECT_GT(count, 40);
}

INSTANTIATE_TEST_SUITE_P(Tokenizer, RecordedIds, testing::Values("gpt-2", "llama-spm"));

TEST(Tokenizer, BytesAreTheirOwnIds) {
  const auto bytes = Tokenizer::bytes();
  for (const Tokenizer &tokenizer : {bytes, from_metadata(gguf_metadata(bytes, 256))}) {
    EXPECT_EQ(tokenizer.size(), 256);
    EXPECT_THAT(tokenizer.encode({"a é\0\xFF", 6}, Parsed), ElementsAre(97, 32, 195, 169, 0, 255));
    EXPECT_EQ(tokenizer.find("\n"), 10);
    EXPECT_FALSE(tokenizer.bos() || tokenizer.eos() || tokenizer.adds_bos());
  }
}

TEST(Tokenizer, AnyBytesComeBack) {
  const Strings parts{"a",        "b",    " ",   "\n",      "é", "\xC3", "\xA9", "\xED\xA0\x80",
                      "\xC0\xAF", "\xFF", "<s>", "\xF0\x9F"};
  std::mt19937 random{1};
  for (const Tokenizer &tokenizer : {Tokenizer::bytes(), from_metadata(sentencepiece())}) {
    for (int i = 0; i < 500; ++i) {
      std::string text = "a";
      for (int part = 0; part < 8; ++part)
        text += parts[random() % parts.size()];
      ASSERT_EQ(tokenizer.decode(tokenizer.encode(text, AsText)), text);
    }
  }
}

TEST(Tokenizer, SentencePieceMergesTheHighestScoreFirst) {
  const auto tokenizer = from_metadata(sentencepiece());
  EXPECT_THAT(tokenizer.encode("ab a", Parsed), ElementsAre(mark, ab, mark_a));
  EXPECT_THAT(tokenizer.encode("é", Parsed), ElementsAre(mark, first_byte + 195, first_byte + 169));
  EXPECT_THAT(tokenizer.encode("<s>a</s>", Parsed), ElementsAre(bos, mark_a, eos));
  EXPECT_THAT(tokenizer.encode("", Parsed), ElementsAre());
  EXPECT_TRUE(tokenizer.adds_leading_space() && tokenizer.adds_bos());
  EXPECT_EQ(tokenizer.eos(), eos);

  const auto unprefixed = from_metadata(with(sentencepiece(), "add_space_prefix", false));
  EXPECT_THAT(unprefixed.encode("a", Parsed), ElementsAre(a));
  EXPECT_FALSE(unprefixed.adds_leading_space());
}

TEST(Tokenizer, TokensPrintAndAreFoundAsBytes) {
  const auto padded = from_metadata(gguf_metadata(from_metadata(sentencepiece()), s_end + 3));
  EXPECT_EQ(padded.size(), s_end + 3);
  EXPECT_EQ(padded.bytes_of(mark_a), " a");
  EXPECT_EQ(padded.bytes_of(first_byte + 10), "\n");
  EXPECT_EQ(padded.bytes_of(eos), "</s>");
  for (const TokenId id : {-1, s_end + 1, s_end + 3})
    EXPECT_TRUE(padded.bytes_of(id).empty() && !padded.is_special(id)) << id;
  EXPECT_TRUE(padded.is_special(eos) && padded.is_special(unk) && !padded.is_special(a));
  EXPECT_EQ(padded.find(" a"), mark_a);
  EXPECT_EQ(padded.find("a"), a);
  EXPECT_EQ(padded.find("\n"), first_byte + 10);
  EXPECT_EQ(padded.find("</s>"), eos);
  EXPECT_FALSE(padded.find("ba") || padded.find("<0x0A>") || padded.find(""));
}

TEST(Tokenizer, MergesCannotForgeASpecialToken) {
  EXPECT_THAT(from_metadata(sentencepiece()).encode("<s>", AsText),
              ElementsAre(mark, first_byte + '<', s_end));
  const auto tokenizer = from_text(R"({
    "added_tokens": [{"id": 2, "content": "ab", "special": true}],
    "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"], "ignore_merges": true}})");
  EXPECT_THAT(tokenizer.encode("ab", AsText), ElementsAre(0, 1));
  EXPECT_THAT(tokenizer.encode("ab", Parsed), ElementsAre(2));
}

TEST(Tokenizer, SpecialTokensCountOnlyInTrustedPieces) {
  for (const bool normalized : {false, true}) {
    const auto tokenizer =
        from_text(small_json(R"("normalizer": {"type": "NFC"},)", "", normalized));
    const auto encode = [&](const Pieces &pieces) { return tokenizer.encode(pieces); };
    EXPECT_THAT(encode({{"<s>", true}, {"<s>", false}, {"<s>", true}}), ElementsAre(8, 3, 4, 5, 8));
    EXPECT_THAT(encode({{"<", true}, {"", false}, {"s>", true}}), ElementsAre(8));
    EXPECT_THAT(encode({{"<s", true}, {">", false}}), ElementsAre(3, 4, 5));
    EXPECT_THAT(encode({{"<", false}, {"s>", true}}), ElementsAre(3, 4, 5));
    // Words and ordinary added tokens do not care about the borders.
    EXPECT_THAT(encode({{"a", true}, {"b<t>", false}}), ElementsAre(2, 9));
    EXPECT_THAT(encode({{"\xC3", true}, {"\xA9<s>", false}}), ElementsAre(6, 3, 4, 5));
    // The normaliser moves the borders.
    EXPECT_THAT(encode({{"e\u0301e\u0301e\u0301<s>", true}, {"<s>", false}}),
                ElementsAre(6, 6, 6, 8, 3, 4, 5));
  }
}

TEST(Tokenizer, FirstAndLastTokensComeFromTheFilesBeside) {
  const TempFolder folder;
  const std::string path = folder.write("tokenizer.json", "\xEF\xBB\xBF" + small_json());
  EXPECT_FALSE(Tokenizer::from_json(path).bos());

  folder.write("special_tokens_map.json", R"({"bos_token": "<s>", "eos_token": "<t>"})");
  folder.write("tokenizer_config.json", R"({"bos_token": null, "eos_token": {"content": "<end>"},
    "added_tokens_decoder": {"8": {"content": "<s>"}, "10": {"content": "<end>", "special": true}}})");
  const auto tokenizer = Tokenizer::from_json(path);
  EXPECT_EQ(tokenizer.bos(), 8);
  EXPECT_EQ(tokenizer.eos(), 10);
  EXPECT_FALSE(tokenizer.adds_bos());
  EXPECT_THAT(tokenizer.encode("a<end>", Parsed), ElementsAre(0, 10));

  folder.write("tokenizer_config.json", R"({"eos_token": 5})");
  EXPECT_TRUE(
      fails_with([&] { Tokenizer::from_json(path); }, {"tokenizer_config.json", "malformed"}));
}

TEST(Tokenizer, ThePostProcessorSaysWhetherBosIsAdded) {
  const auto tokenizer = from_text(small_json(R"("post_processor": {"type": "Sequence",
    "processors": [{"type": "ByteLevel"}, {"type": "TemplateProcessing",
      "single": [{"SpecialToken": {"id": "first"}}, {"Sequence": {"id": "A"}}],
      "special_tokens": {"first": {"ids": [8], "tokens": ["<s>"]}}}]},)"));
  EXPECT_TRUE(tokenizer.adds_bos());
  EXPECT_EQ(tokenizer.bos(), 8);
  EXPECT_THAT(tokenizer.encode("a", Parsed), ElementsAre(0));
}

TEST(Tokenizer, RefusesJsonThatItCannotReproduce) {
  const std::pair<std::string, std::string_view> cases[] = {
      {small_json(R"("normalizer": {"type": "Precompiled"},)"), "\"Precompiled\""},
      {small_json(R"("pre_tokenizer": {"type": "BertPreTokenizer"},)"), "\"BertPreTokenizer\""},
      {small_json(R"("pre_tokenizer": {"type": "Digits"},)"), "individual_digits"},
      {small_json(R"("normalizer": {"type": "Strip", "strip_left": true, "strip_right": true},
         "pre_tokenizer": {"type": "Metaspace", "replacement": "_", "prepend_scheme": "first"},)"),
       "\"first\" after Strip"},
      {small_json("", R"("type": "WordPiece",)"), "\"WordPiece\""},
      {small_json("", R"("dropout": 0.1,)"), "\"dropout\""},
      {small_json("", R"("end_of_word_suffix": "</w>",)"), "\"end_of_word_suffix\""},
      {R"({"model": {"unk_id": 0, "vocab": [["a", -1.5]]}})", "\"Unigram\""},
      {R"({"model": {"vocab": {"a": 0}, "merges": ["a a"]}})", "not in \"vocab\""},
      {R"({"model": {"vocab": {"a": 0}, "merges": [["a"]]}})", "not two tokens"},
      {R"({"model": {"vocab": {"a": 0, "b": 0}, "merges": []}})", "two tokens have the id 0"},
      {R"({"model": {"vocab": {"a": 4000000000}, "merges": []}})", "the id of \"a\""},
      {R"({"model": {"vocab": {}, "merges": []}})", "0 tokens"},
      {R"({"vocab_size": 5})", "not a tokenizer.json"},
      {small_json().substr(0, 100), "cut short"},
      {std::string(100'000, '['), "nested"},
      {"version https://git-lfs", "Git LFS"},
      {"", "empty"},
  };
  for (const auto &each : cases)
    EXPECT_TRUE(fails_with([&] { from_text(each.first); }, {"tokenizer.json: ", each.second}));
}

TEST(Tokenizer, RefusesPatternsThatMeanSomethingElseInPcre2) {
  for (const char *source : {R"(\w+)", R"(\h)", R"(\p{Han})", R"(\p{N}{1,3}+)", "a{,2}", "a{2}?",
                             "(?m:.)", "[a&&b]", "[[:alpha:]]", R"([\P{L}])", R"(\xE9)", "(", "\\"})
    EXPECT_TRUE(fails_with([&] { tokenizer::Pattern{std::string_view{source}}; }, {source}));
}

TEST(Tokenizer, StopsAPatternThatBacktracksWithoutEnd) {
  const auto tokenizer = from_text(
      small_json(R"("pre_tokenizer": {"type": "Split", "pattern": {"Regex": "(a|aa)+$"}},)"));
  EXPECT_TRUE(
      fails_with([&] { tokenizer.encode(std::string(100, 'a') + "b", Parsed); }, {"limit"}));
}

TEST(Tokenizer, BoundsTheMemoryOfAPattern) {
  const auto count_tokens = [](std::string_view group, size_t length) {
    std::string groups;
    for (int i = 0; i < 500; ++i)
      groups += group;
    const std::string step =
        R"("pre_tokenizer": {"type": "Split", "pattern": {"Regex": "(?:)" + groups + R"(a)*"}},)";
    return from_text(small_json(step)).encode(std::string(length, 'a'), Parsed).size();
  };
  EXPECT_EQ(count_tokens("(a|b)", 30'000), 30'000);
  // Each group leaves a way back for each letter.
  EXPECT_TRUE(fails_with([&] { count_tokens("(|b)", 4000); }, {"heap limit"}));
}

TEST(Tokenizer, RefusesGgufThatItCannotReproduce) {
  const Metadata bytes = gguf_metadata(Tokenizer::bytes(), 256);
  const std::pair<Metadata, std::string_view> cases[] = {
      {{}, "no tokenizer"},
      {with(bytes, "model", std::string{"bert"}), "\"bert\""},
      {with(bytes, "pre", std::string{"kimi-k2"}), "\"kimi-k2\""},
      {with(bytes, "merges", Strings{"ab"}), "\"ab\""},
      {with(bytes, "tokens", 1.f), "wrong type"},
      {with(bytes, "eos_token_id", uint32_t{256}), "is 256"},
      {with(bytes, "token_type", std::vector<int32_t>(256, 9)), "type 9"},
      {with(sentencepiece(), "scores", std::vector<float>{0}), "1 value"},
      {with(sentencepiece(), "remove_extra_whitespaces", true), "remove_extra_whitespaces"},
  };
  for (const auto &each : cases)
    EXPECT_TRUE(fails_with([&] { from_metadata(each.first); }, {"vocab.gguf: ", each.second}));
  EXPECT_TRUE(fails_with([] { gguf_metadata(Tokenizer::bytes(), 200); }, {"256", "200"}));
}

TEST(Tokenizer, EveryFamilyKeepsAllOfALongRun) {
  const Metadata bytes = gguf_metadata(Tokenizer::bytes(), 256);
  for (const tokenizer::Family &family : tokenizer::families()) {
    const auto tokenizer = from_metadata(with(bytes, "pre", std::string{family.name()}));
    for (const char repeated : {'A', ' ', '\n'}) {
      const std::string text = std::string(100'000, repeated) + "1";
      EXPECT_TRUE(tokenizer.decode(tokenizer.encode(text, Parsed)) == text) << family.name();
    }
  }
}

} // namespace
} // namespace nntrainer::test
