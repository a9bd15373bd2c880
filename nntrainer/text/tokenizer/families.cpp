#include "nntrainer/text/tokenizer/families.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"
#include "nntrainer/text/tokenizer/pattern_dialect.h"

#include <algorithm>

namespace nntrainer::tokenizer {
namespace {

constexpr std::string_view contraction = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
constexpr std::string_view before_word = R"([^\r\n\p{L}\p{N}]?)";
constexpr std::string_view spaces = R"(\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr std::string_view one_digit = R"(\p{N})", three_digits = R"(\p{N}{1,3})";
constexpr std::string_view deepseek_cjk = R"([\u4E00-\u9FA5\u0800-\u4E00\uAC00-\uD7FF]+)";

/// Splits by each pattern in turn.
Steps split_by(std::initializer_list<std::string_view> patterns) {
  Steps steps;
  for (const std::string_view pattern : patterns)
    steps.emplace_back(Split{Pattern{pattern}});
  steps.emplace_back(SpellBytes{});
  return steps;
}

/// DeepSeek's first tokenizers end by isolating each digit.
Steps with_single_digits(Steps steps) {
  steps.emplace(steps.end() - 1, split_digits(true));
  return steps;
}

Steps gpt2() { return {split_as_gpt2(), SpellBytes{}}; }
Steps starcoder() { return {split_digits(true), split_as_gpt2(), SpellBytes{}}; }

Steps like_gpt4(std::string_view digits) {
  return split_by({fmt::format(R"({}|{}\p{{L}}+|{}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{})", contraction,
                               before_word, digits, spaces)});
}
Steps llama3() { return like_gpt4(three_digits); }
Steps qwen2() { return like_gpt4(one_digit); }

Steps qwen35() {
  return split_by(
      {fmt::format(R"({}|{}[\p{{L}}\p{{M}}]+|\p{{N}}| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{})",
                   contraction, before_word, spaces)});
}

/// A capital letter starts a new word.
Steps like_gpt4o(std::string_view after_word, std::string_view digits) {
  constexpr std::string_view upper = R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])",
                             lower = R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])";
  return split_by(
      {fmt::format(R"({0}{1}*{2}+{3}|{0}{1}+{2}*{3}|{4}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{5})",
                   before_word, upper, lower, after_word, digits, spaces)});
}
Steps gpt4o() { return like_gpt4o(fmt::format("{}?", contraction), three_digits); }
Steps tekken() { return like_gpt4o("", one_digit); }

Steps falcon() {
  return {split_punctuation(Split::Behavior::Contiguous), split_as_gpt2(), SpellBytes{},
          split_digits(false), Split{Pattern{"[0-9][0-9][0-9]"}}};
}

Steps deepseek_coder() {
  return with_single_digits(split_by({R"([\r\n])", R"(\s?\p{L}+)", R"(\s?\p{P}+)", deepseek_cjk}));
}

Steps deepseek_llm() {
  const std::string cased_letters = class_of_ranges(
      "41-5A 61-7A B5 C0-D6 D8-F6 F8-1BA 1BC-1BF 1C4-293 295-2AF 370-373 376 377 37B-37D 37F 386 "
      "388-38A 38C 38E-3A1 3A3-3F5 3F7-481 48A-52F 531-556 10A0-10C5 13A0-13F5 13F8-13FD 1C90-1CBA "
      "1CBD-1CBF 1D00-1D2B 1D6B-1D77 1D79-1D9A 1E00-1F15 1F18-1F1D 1F20-1F45 1F48-1F4D 1F50-1F57 "
      "1F59 1F5B 1F5D 1F5F-1F7D 1F80-1FB4 1FB6-1FBC 1FBE 1FC2-1FC4 1FC6-1FCC 1FD0-1FD3 1FD6-1FDB "
      "1FE0-1FEC 1FF2-1FF4 1FF6-1FFC 2102 2107 210A-2113 2115 2119-211D 2124 2126 2128 212A-212D "
      "212F-2134 2139 213C-213F 2145-2149 214E 2183 2184 2C00-2C7B 2C7E-2CE4 2CEB-2CEE 2CF2 2CF3 "
      "A640-A66D A680-A69B A722-A76F A771-A787 A78B-A78E AB70-ABBF FB00-FB06 FB13-FB17 FF21-FF3A "
      "FF41-FF5A 10400-1044F 104B0-104D3 104D8-104FB 10C80-10CB2 10CC0-10CF2 118A0-118DF "
      "1E900-1E943");
  const std::string punctuation =
      class_of_ranges("21-2F 3A-7E FF01-FF0F FF1A-FF5E 2018-201F 3000-3002");
  return with_single_digits(split_by({R"([\r\n])", R"(\s?[)" + cased_letters + "]+",
                                      R"(\s?[)" + punctuation + "]+", R"(\s+$)", deepseek_cjk}));
}

Steps deepseek_v3() {
  return split_by({three_digits, R"([\u4E00-\u9FA5\u3040-\u309F\u30A0-\u30FF]+)",
                   std::string{R"([!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|)"
                               R"([^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|)"}
                       .append(spaces)});
}

Steps bloom() { return split_by({R"( ?[^(\s|.,!?…。，、\u0964\u06D4\u060C)]+)"}); }

/// llama.cpp's guess for a file that names no family.
Steps unnamed() {
  return {Split{Pattern{R"([\p{P}$+<=>^~|]+)"}}, split_as_gpt2(), split_digits(false),
          Split{Pattern{"[0-9][0-9][0-9]"}}, SpellBytes{}};
}

constexpr Family known[] = {
    {"gpt-2,phi-2,jais,gigachat,mellum,exaone4,trillion,granite-docling,roberta-bpe", gpt2},
    {.names = "olmo,mpt", .pre_tokenizer = gpt2, .is_nfc = true},
    {"smollm,starcoder,refact,codeshell", starcoder},
    {.names = "command-r", .pre_tokenizer = starcoder, .is_nfc = true},
    {.names = "llama-bpe,llama3,llama-v3,falcon3,lfm2",
     .pre_tokenizer = llama3,
     .ignore_merges = true,
     .adds_bos = true},
    {.names = "glm4", .pre_tokenizer = llama3, .ignore_merges = true},
    {"dbrx,smaug-bpe,chatglm-bpe", llama3},
    {.names = "qwen2,deepseek-r1-qwen", .pre_tokenizer = qwen2, .is_nfc = true},
    {"stablelm2,hunyuan", qwen2},
    {"qwen35", qwen35}, // without NFC, as in llama.cpp's recorded ids
    {.names = "gpt-4o,llama4", .pre_tokenizer = gpt4o, .ignore_merges = true},
    {.names = "tekken,pixtral", .pre_tokenizer = tekken, .ignore_merges = true, .adds_bos = true},
    {"falcon", falcon},
    {"deepseek-coder", deepseek_coder},
    {"deepseek-llm", deepseek_llm},
    {"deepseek-v3,hunyuan-dense", deepseek_v3},
    {"bloom,poro-chat,gpt3-finnish", bloom},
    {"default", unnamed},
};

} // namespace

std::span<const Family> families() { return known; }

const Family &family_named(std::string_view name) {
  std::vector<std::string_view> first_names;
  for (const Family &family : known) {
    if (std::ranges::count(split(family.names, ','), name) > 0)
      return family;
    first_names.push_back(family.name());
  }
  fail("the pre-tokenizer \"{}\" is not supported; these are: {}", name.substr(0, 100),
       join(first_names, ", "));
}

} // namespace nntrainer::tokenizer
