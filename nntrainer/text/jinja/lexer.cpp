#include "nntrainer/text/jinja/lexer.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/characters.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>

namespace nntrainer::jinja {
namespace {

using enum Token::Kind;

constexpr size_t nowhere = std::string_view::npos;
constexpr auto space = [](const Character &c) { return is_space(c); };

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

class Lexer {
public:
  explicit Lexer(const Source &source) : source{source}, text{source.text()} {}

  std::vector<Token> run() {
    while (read_data()) {
      if (peek(1) == '#')
        skip_comment();
      else
        read_tag();
    }
    tokens.push_back({End, "", text.size()});
    return std::move(tokens);
  }

private:
  char peek(size_t ahead = 0) const { return at + ahead < text.size() ? text[at + ahead] : '\0'; }
  std::string_view rest() const { return text.substr(at); }
  void skip_spaces() { at = text.size() - strip_front(rest(), space).size(); }

  bool skip(std::string_view expected) {
    const bool is_there = rest().starts_with(expected);
    at += is_there ? expected.size() : 0;
    return is_there;
  }

  void add(Token::Kind kind, size_t start) {
    tokens.push_back({kind, std::string{text.substr(start, at - start)}, start});
  }

  /// Reads up to the next tag; false if there is none.
  bool read_data() {
    const size_t start = at;
    while (at < text.size() &&
           !(peek() == '{' && (peek(1) == '{' || peek(1) == '%' || peek(1) == '#')))
      ++at;
    const bool has_tag = at < text.size();

    std::string_view data = text.substr(start, at - start);
    if (peek(2) == '-') {
      data = strip_back(data, space);
    } else if (has_tag && peek(1) != '{' && peek(2) != '+') {
      const size_t line = data.rfind('\n') + 1;
      const bool starts_line = line > 0 || start == 0 || text[start - 1] == '\n';
      if (starts_line && strip_front(data.substr(line), space).empty())
        data = data.substr(0, line);
    }
    if (!data.empty())
      tokens.push_back({Data, std::string{data}, start});
    return has_tag;
  }

  void skip_opening() { at += peek(2) == '-' || peek(2) == '+' ? 3 : 2; }

  /// Skips the end of a tag, if it is next, and the white space that goes with it.
  bool skip_closing(std::string_view closing) {
    const bool is_block = closing != "}}";
    const char sign = peek() == '-' || (is_block && peek() == '+') ? peek() : '\0';
    if (!rest().substr(sign ? 1 : 0).starts_with(closing))
      return false;
    at += closing.size() + (sign ? 1 : 0);
    if (sign == '-')
      skip_spaces();
    else if (is_block && !sign)
      skip("\n");
    return true;
  }

  void skip_comment() {
    const size_t start = at;
    for (skip_opening(); !skip_closing("#}"); ++at)
      if (at == text.size())
        source.fail_at(start, "the comment is not closed by \"#}\"");
  }

  void read_tag() {
    const size_t start = at;
    const std::string closing = peek(1) == '{' ? "}}" : "%}";
    tokens.push_back({Symbol, std::string{text.substr(start, 2)}, start});
    skip_opening();
    // Within a dictionary, "}}" is two braces.
    for (size_t open_braces = 0;;) {
      skip_spaces();
      if (at == text.size())
        source.fail_at(start, fmt::format("the tag is not closed by \"{}\"", closing));
      if (const size_t end = at; open_braces == 0 && skip_closing(closing)) {
        tokens.push_back({Symbol, closing, end});
        return;
      }
      open_braces += (peek() == '{') - (peek() == '}' && open_braces > 0);
      read_token();
    }
  }

  void read_token() {
    const size_t start = at;
    if (peek() == '"' || peek() == '\'') {
      read_string();
    } else if (is_digit(peek())) {
      read_number();
    } else if (is_letter(peek())) {
      while (is_letter(peek()) || is_digit(peek()))
        ++at;
      add(Name, start);
    } else {
      for (std::string_view pair : {"==", "!=", "<=", ">=", "//", "**"})
        if (skip(pair))
          return add(Symbol, start);
      if (std::string_view{"+-*/%~()[]{}<>=.,:|"}.find(peek()) == nowhere)
        source.fail_at(at, fmt::format("unexpected \"{}\"", character_at(text, at).bytes));
      ++at;
      add(Symbol, start);
    }
  }

  /// Skips `lead` bytes and the digits after them, if there are any digits.
  bool skip_digits_after(size_t lead) {
    if (!is_digit(peek(lead)))
      return false;
    for (at += lead; is_digit(peek());)
      ++at;
    return true;
  }

  void read_number() {
    const size_t start = at;
    skip_digits_after(0);
    const size_t whole_end = at;
    // In `x.0.1`, both numbers are indices.
    if (text[start - 1] != '.') {
      if (peek() == '.')
        skip_digits_after(1);
      if (peek() == 'e' || peek() == 'E')
        skip_digits_after(peek(1) == '+' || peek(1) == '-' ? 2 : 1);
    }
    add(at == whole_end ? Integer : Float, start);
  }

  void read_string() {
    const size_t start = at;
    const std::string_view quote = text.substr(at++, 1);
    std::string content;
    while (!skip(quote)) {
      if (at == text.size())
        source.fail_at(start, "the string is not closed");
      content += skip("\\") ? read_escape() : std::string{text[at++]};
    }
    tokens.push_back({String, std::move(content), start});
  }

  /// What follows a backslash, as in Python.
  std::string read_escape() {
    if (skip("\n"))
      return "";
    if (const size_t i = std::string_view{"abfnrtv\\'\""}.find(peek()); i != nowhere) {
      ++at;
      return {"\a\b\f\n\r\t\v\\'\""[i]};
    }
    if (peek() >= '0' && peek() <= '7')
      return read_code(8, 1, 3);
    for (const auto &[letter, digits] : {std::pair{"x", 2}, {"u", 4}, {"U", 8}})
      if (skip(letter))
        return read_code(16, digits, digits);
    if (peek() == 'N')
      source.fail_at(at - 1, "escapes by a character's name are not supported");
    return "\\";
  }

  std::string read_code(int base, size_t fewest_digits, size_t most_digits) {
    const std::string_view digits = text.substr(at, most_digits);
    uint32_t code = 0;
    const size_t count =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr -
        digits.data();
    if (count < fewest_digits || !utf8proc_codepoint_valid(static_cast<int32_t>(code)))
      source.fail_at(at, "the escape names no character");
    at += count;
    return to_utf8(static_cast<int32_t>(code));
  }

  const Source &source;
  std::string_view text;
  size_t at = 0;
  std::vector<Token> tokens;
};

} // namespace

std::vector<Token> tokenize(const Source &source) { return Lexer{source}.run(); }

} // namespace nntrainer::jinja
