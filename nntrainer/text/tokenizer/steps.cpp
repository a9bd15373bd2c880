#include "nntrainer/text/tokenizer/steps.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/tokenizer/pattern_dialect.h"

namespace nntrainer::tokenizer {
namespace {

bool joins_previous(Split::Behavior behavior, bool was_match, bool is_match) {
  switch (behavior) {
  case Split::Behavior::Contiguous:
    return was_match == is_match;
  case Split::Behavior::MergedWithPrevious:
    return is_match && !was_match;
  case Split::Behavior::MergedWithNext:
    return was_match && !is_match;
  default:
    return false;
  }
}

/// How much the steps may still add to one text. Each could multiply what the last has made.
class Growth {
public:
  explicit Growth(size_t text_size) : left{most_times * text_size + free_bytes} {}

  void note(size_t before, size_t after) {
    if (after > before + left)
      fail("the tokenizer's steps make the text more than {} times as long", most_times);
    left -= after - std::min(before, after);
  }

private:
  /// NFKD can make a character 11 times as long, and spelling its bytes doubles that.
  static constexpr size_t most_times = 32, free_bytes = 1024;
  size_t left;
};

void run(std::span<const Step> steps, std::string_view text, Place place, WordSink sink,
         Growth &growth);

/// Applies a step to `text`, and the later steps to what comes of it.
struct StepRunner {
  std::span<const Step> later;
  std::string_view text;
  Place place;
  WordSink sink;
  Growth &growth;

  void pass_on(std::string_view result) const {
    growth.note(text.size(), result.size());
    run(later, result, place, sink, growth);
  }

  void operator()(const Normalize &step) const { pass_on(normalized(text, step.form)); }
  void operator()(const Lowercase &) const { pass_on(lowered(text)); }
  void operator()(const SpellBytes &) const { pass_on(to_byte_alphabet(text)); }

  void operator()(const Replace &step) const {
    std::string result;
    step.pattern.partition(text, [&](std::string_view part, bool is_match) {
      const std::string_view piece = is_match ? step.replacement : part;
      growth.note(part.size(), piece.size());
      result += piece;
    });
    run(later, result, place, sink, growth);
  }

  void operator()(const Prepend &step) const {
    const bool is_due = step.when == Prepend::When::AbsentAtStart ? place == Place::Start
                                                                  : place != Place::Continued;
    if (is_due && (step.when == Prepend::When::Always || !text.starts_with(step.prefix)))
      pass_on(std::string{step.prefix}.append(text));
    else
      pass_on(text);
  }

  void operator()(const Split &step) const {
    size_t begin = 0, end = 0;
    const auto finish_word = [&] {
      run(later, text.substr(begin, end - begin), begin == 0 ? place : Place::Inside, sink, growth);
      begin = end;
    };
    bool was_match = false;
    step.pattern.partition(text, [&](std::string_view part, bool is_match) {
      is_match = is_match != step.invert;
      if (!joins_previous(step.behavior, was_match, is_match))
        finish_word();
      end += part.size();
      if (is_match && step.behavior == Split::Behavior::Removed)
        begin = end;
      was_match = is_match;
    });
    finish_word();
  }
};

void run(std::span<const Step> steps, std::string_view text, Place place, WordSink sink,
         Growth &growth) {
  if (text.empty())
    return;
  if (steps.empty())
    sink(text);
  else
    std::visit(StepRunner{steps.subspan(1), text, place, sink, growth}, steps.front());
}

} // namespace

Replace mark_spaces(std::string_view mark) { return {Pattern::literal(" "), std::string{mark}}; }

Split split_as_gpt2() {
  return {Pattern{R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)"}};
}

Split split_digits(bool individually) { // Hugging Face has Unicode 17 for this step.
  const std::string digit = R"([\p{N})" + class_of_ranges("11DE0-11DE9 16FF4-16FF6") + "]";
  return {Pattern{individually ? digit : digit + "+"}};
}

Split split_punctuation(Split::Behavior behavior) {
  // Hugging Face has an older Unicode table for this step than for its patterns.
  const std::string newer = class_of_ranges(
      "61D 9FD A76 C77 C84 1B4E-1B4F 1B7D-1B7F 2E43-2E5D 10D6E 10EAD 10F55-10F89 113D4-1145D "
      "11660-116B9 1183B-11FFF 12FF1-12FF2 16D6D-16FE2 1E5FF-1E95F");
  return {Pattern{"(?![" + newer + R"(])[\p{P}$+<=>^`|~\x{166D}\x{111C9}])"}, behavior};
}

void run_steps(std::span<const Step> steps, std::string_view text, Place place, WordSink sink) {
  Growth growth{text.size()};
  run(steps, text, place, sink, growth);
}

std::string rewritten(std::span<const Step> steps, std::string_view text, Place place) {
  std::string result;
  run_steps(steps, text, place, [&](std::string_view word) { result += word; });
  return result;
}

} // namespace nntrainer::tokenizer
