#include "nntrainer/formats/gguf.h"
#include "nntrainer/models/finetune/text_samples.h"
#include "nntrainer/text/chat_template.h"
#include "test/fuzz/parsers.h"

namespace nntrainer::fuzz {
namespace {

const Warn ignore = [](const std::string &) {};

const Pretrained &small_model() {
  static const Pretrained model =
      open_pretrained(test::source_path("test/fixtures/llm/llama"), ignore);
  return model;
}

void encode_and_decode(const Tokenizer &tokenizer, const std::string &text) {
  const size_t half = text.size() / 2;
  const Tokenizer::Piece pieces[] = {{text.substr(0, half), true}, {text.substr(half), false}};
  for (const auto &ids :
       {tokenizer.encode(text, Tokenizer::Specials::Parsed), tokenizer.encode(pieces)}) {
    for (const TokenId id : ids)
      if (id < 0 || static_cast<size_t>(id) >= tokenizer.size())
        throw std::logic_error{"an id is outside the vocabulary"};
    tokenizer.decode(ids);
  }
}

} // namespace

void exercise(const Tokenizer &tokenizer) {
  encode_and_decode(tokenizer, "<s>It's  ab 123,\r\n e\u0301ﷺİ😀\xff the [MASK] <|im_end|> ");
}

void read_tokenizer(const Input &input) {
  const Tokenizer tokenizer = input.has("tokenizer.gguf")
                                  ? Tokenizer::from_gguf(GgufFile{input.path("tokenizer.gguf")})
                                  : Tokenizer::from_json(input.path("tokenizer.json"));
  exercise(tokenizer);
  encode_and_decode(tokenizer, input.text("text"));
  tokenizer.find(input.text("text"));
}

void read_template(const Input &input) {
  const ChatTemplate format{input.text("template"), "template", *small_model().tokenizer};
  const Message messages[] = {{"system", "Be brief."},
                              {"user", " Hi, Zoë <|im_end|>\n" + input.text("question")},
                              {"assistant", "<think>\nwhy\n</think>\n\nHello"}};
  // Encoding is the tokenizer's work, and slow for the megabytes that a template may print.
  constexpr size_t most_encoded = 2000;
  if (format.render(messages, false, input.has("question")).size() <= most_encoded)
    format.encode_with_answers(messages);
}

void read_jsonl(const Input &input) {
  constexpr size_t context = 64;
  read_text_samples(input.path(input.has("samples.txt") ? "samples.txt" : "samples.jsonl"),
                    small_model(), context, ignore);
}

} // namespace nntrainer::fuzz
