#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nntr {

/// A language model's tokenizer; see docs/tokenizers.md. Copies are cheap, and any number of
/// threads may use one. Failures are a std::runtime_error.
class Tokenizer {
public:
  /// A GGUF file, a Hugging Face folder or a tokenizer.json.
  static Tokenizer load(const std::string &path);

  /// What becomes of a special token's spelling, such as "<|im_end|>", in the text.
  enum class Specials { AsText, Parsed };

  /// Adds no BOS.
  std::vector<int32_t> encode(std::string_view text, Specials specials = Specials::AsText) const;

  /// Raw bytes, which are not UTF-8 if the ids stop within a character. Special tokens are spelled
  /// out, and an id outside the vocabulary gives nothing.
  std::string decode(std::span<const int32_t> ids) const;

  /// One token's bytes, with the leading space that `decode` may drop. They live as long as this.
  std::string_view bytes_of(int32_t id) const;

  size_t size() const;

private:
  struct State;
  explicit Tokenizer(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state;
};

} // namespace nntr
