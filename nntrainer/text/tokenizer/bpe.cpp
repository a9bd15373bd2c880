#include "nntrainer/text/tokenizer/bpe.h"

#include "nntrainer/text/tokenizer/steps.h"

#include <algorithm>

namespace nntrainer::tokenizer {
namespace {

size_t hash_of(TokenId left, TokenId right) {
  constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return (static_cast<uint64_t>(left) * most_tokens + right) * golden_ratio >> 36;
}

/// The heap's order: the cheapest merge comes first, and of equals the leftmost.
constexpr auto comes_later = [](const auto &a, const auto &b) {
  return a.cost != b.cost ? a.cost > b.cost : a.left > b.left;
};

} // namespace

std::optional<Merge> merge_of(const Vocabulary &vocabulary, std::string_view left,
                              std::string_view right) {
  const auto first = vocabulary.find(left), second = vocabulary.find(right),
             result = vocabulary.find(std::string{left}.append(right));
  if (!first || !second || !result)
    return std::nullopt;
  return Merge{*first, *second, *result};
}

Bpe::Bpe(Vocabulary vocabulary, BpeRules rules)
    : tokens{std::move(vocabulary)}, given{std::move(rules)}, ranks{given.merges.size()} {
  const std::vector<Merge> &merges = given.merges;
  if (merges.size() > most_tokens)
    fail("there are {} merges, but the limit is {}", merges.size(), most_tokens);
  for (size_t rank = 0; rank < merges.size(); ++rank) {
    const Merge &merge = merges[rank];
    const auto is_same = [&](uint32_t other) {
      return merges[other].left == merge.left && merges[other].right == merge.right;
    };
    if (!is_special(tokens.kind(merge.result)))
      ranks.insert(hash_of(merge.left, merge.right), is_same, rank);
  }

  for (size_t byte = 0; byte < byte_tokens.size(); ++byte)
    byte_tokens[byte] =
        given.byte_fallback ? tokens.find(byte_token_spelling(byte)).value_or(none) : none;
  for (size_t code = 0; code < character_tokens.size(); ++code)
    character_tokens[code] = find_ordinary(to_utf8(code)).value_or(none);

  // Where characters can be dropped or fused, the byte in front of a mark proves nothing.
  if (!has_every_byte_token()) {
    precedes_mark.set();
    return;
  }
  for (size_t id = 0; id < tokens.size(); ++id) {
    const std::string_view spelling = tokens.spelling(id);
    for (size_t at = 0; (at = spelling.find(space_mark, at + 1)) != spelling.npos;)
      precedes_mark.set(static_cast<uint8_t>(spelling[at - 1]));
  }
}

std::optional<TokenId> Bpe::byte_token(uint8_t byte) const {
  return byte_tokens[byte] == none ? std::nullopt : std::optional{byte_tokens[byte]};
}

bool Bpe::has_every_byte_token() const { return std::ranges::count(byte_tokens, none) == 0; }

bool Bpe::has_byte_tokens(std::string_view bytes) const {
  return std::ranges::all_of(bytes, [&](uint8_t byte) { return byte_tokens[byte] != none; });
}

std::optional<TokenId> Bpe::find_ordinary(std::string_view spelling) const {
  const auto id = tokens.find(spelling);
  const bool is_ordinary =
      id && (tokens.kind(*id) == TokenKind::Normal || tokens.kind(*id) == TokenKind::UserDefined);
  return is_ordinary ? id : std::nullopt;
}

std::optional<uint32_t> Bpe::rank_of(TokenId left, TokenId right) const {
  return ranks.find(hash_of(left, right), [&](uint32_t rank) {
    return given.merges[rank].left == left && given.merges[rank].right == right;
  });
}

void Bpe::Encoder::encode(std::string_view word) {
  if (const auto whole = bpe.given.ignore_merges ? bpe.find_ordinary(word) : std::nullopt)
    ids.push_back(*whole);
  else
    encode_by_merges(word);
}

void Bpe::Encoder::encode_by_merges(std::string_view word) {
  if (word.size() > INT32_MAX)
    fail("the text has a word of more than 2 GiB");
  size_t begin = 0;
  for (size_t at = 0; (at = word.find(space_mark, at + 1)) != word.npos;) {
    if (!bpe.precedes_mark[static_cast<uint8_t>(word[at - 1])]) {
      encode_part(word.substr(begin, at - begin));
      begin = at;
    }
  }
  encode_part(word.substr(begin));
}

void Bpe::Encoder::encode_part(std::string_view part) {
  text = part;
  add_characters();
  if (symbols.empty())
    return;
  merge();
  for (int32_t i = 0; i != none; i = symbols[i].next) {
    const Symbol &symbol = symbols[i];
    const std::string_view bytes = text.substr(symbol.begin, symbol.end - symbol.begin);
    if (symbol.id != none) {
      ids.push_back(symbol.id);
    } else if (bpe.has_byte_tokens(bytes)) {
      for (const uint8_t byte : bytes)
        ids.push_back(bpe.byte_tokens[byte]);
    } else if (bpe.given.unknown) {
      ids.push_back(*bpe.given.unknown);
    }
  }
}

void Bpe::Encoder::add_characters() {
  const BpeRules &rules = bpe.given;
  symbols.clear();
  const auto add = [&](TokenId id, uint32_t begin, uint32_t end) {
    const auto position = static_cast<int32_t>(symbols.size());
    symbols.push_back({id, begin, end, position - 1, position + 1});
  };
  for (uint32_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const auto [code, size] = first_character(text.substr(begin));
    end = begin + size;
    const std::string_view bytes = text.substr(begin, size);
    const TokenId id = static_cast<size_t>(code) < bpe.character_tokens.size()
                           ? bpe.character_tokens[code]
                           : bpe.find_ordinary(bytes).value_or(none);
    // With scores, a character that is no token may still be part of one.
    if (id != none || !rules.scores.empty()) {
      add(id, begin, end);
    } else if (bpe.has_byte_tokens(bytes)) {
      for (uint32_t at = begin; at < end; ++at)
        add(bpe.byte_tokens[static_cast<uint8_t>(text[at])], at, at + 1);
    } else if (rules.unknown) {
      if (!rules.fuse_unknown || symbols.empty() || symbols.back().id != *rules.unknown)
        add(*rules.unknown, begin, end);
    }
  }
  if (!symbols.empty())
    symbols.back().next = none;
}

void Bpe::Encoder::consider(int32_t left) {
  if (left == none || symbols[left].next == none)
    return;
  const BpeRules &rules = bpe.given;
  const Symbol &first = symbols[left], &second = symbols[first.next];
  if (rules.scores.empty()) {
    const auto rank = bpe.rank_of(first.id, second.id);
    if (!rank)
      return;
    heap.push_back({static_cast<float>(*rank), left, second.end, rules.merges[*rank].result});
  } else {
    const auto id = bpe.find_ordinary(text.substr(first.begin, second.end - first.begin));
    if (!id)
      return;
    heap.push_back({-rules.scores[*id], left, second.end, *id});
  }
  std::ranges::push_heap(heap, comes_later);
}

void Bpe::Encoder::merge() {
  for (size_t i = 0; i < symbols.size(); ++i)
    consider(i);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, comes_later);
    const Candidate best = heap.back();
    heap.pop_back();
    Symbol &left = symbols[best.left];
    if (left.next == none || symbols[left.next].end != best.end)
      continue;
    Symbol &right = symbols[left.next];
    left = {best.result, left.begin, right.end, left.previous, right.next};
    right.next = none; // which voids its own candidates
    if (left.next != none)
      symbols[left.next].previous = best.left;
    consider(left.previous);
    consider(best.left);
  }
}

} // namespace nntrainer::tokenizer
