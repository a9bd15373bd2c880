#pragma once

#include "nntrainer/text/tokenizer/pattern.h"
#include "nntrainer/text/tokenizer/unicode.h"

#include <span>
#include <variant>
#include <vector>

// What happens to text before BPE. Every normaliser and pre-tokenizer is a list of these steps.
namespace nntrainer::tokenizer {

struct Normalize {
  NormalForm form;
  bool operator==(const Normalize &) const = default;
};

struct Lowercase {
  bool operator==(const Lowercase &) const = default;
};

struct Replace {
  Pattern pattern;
  std::string replacement;
  bool operator==(const Replace &) const = default;
};

struct Prepend {
  enum class When { Always, Absent, AbsentAtStart };
  std::string prefix;
  When when;
  bool operator==(const Prepend &) const = default;
};

struct Split {
  /// What becomes of a match.
  enum class Behavior { Isolated, Removed, Contiguous, MergedWithPrevious, MergedWithNext };
  Pattern pattern;
  Behavior behavior = Behavior::Isolated;
  bool invert = false;
  bool operator==(const Split &) const = default;
};

struct SpellBytes {
  bool operator==(const SpellBytes &) const = default;
};

using Step = std::variant<Normalize, Lowercase, Replace, Prepend, Split, SpellBytes>;
using Steps = std::vector<Step>;

/// SentencePiece's spelling of a space.
constexpr std::string_view space_mark = "▁";

Replace mark_spaces(std::string_view mark = space_mark);
Split split_as_gpt2();
Split split_digits(bool individually);
Split split_punctuation(Split::Behavior behavior);

/// Where a stretch lies in the whole text, which decides whether it gets a prefix.
enum class Place {
  Start,
  Inside,
  /// It goes on from the stretch before, which had the prefix.
  Continued,
};

using WordSink = FunctionRef<void(std::string_view)>;

/// Gives `sink` the words, none of them empty, that the steps make of valid UTF-8.
void run_steps(std::span<const Step> steps, std::string_view text, Place place, WordSink sink);

/// The same, joined.
std::string rewritten(std::span<const Step> steps, std::string_view text, Place place);

} // namespace nntrainer::tokenizer
