#pragma once

#include "nntrainer/text/jinja/lexer.h"
#include "nntrainer/text/jinja/syntax.h"

namespace nntrainer::jinja {

/// Reads tokens, and expressions with Jinja's precedence. The parser of statements builds on it.
class ExpressionParser {
protected:
  explicit ExpressionParser(const Source &source) : source{source}, tokens{tokenize(source)} {}

  /// One level of the parser's recursion.
  class Nested {
  public:
    explicit Nested(ExpressionParser &parser);
    Nested(const Nested &) = delete;
    ~Nested() { --nesting; }

  private:
    size_t &nesting;
  };

  const Token &peek(size_t ahead = 0) const;
  const Token &take() { return tokens[at++]; }
  /// Whether that name or symbol comes next.
  bool sees(std::string_view word, size_t ahead = 0) const;
  bool accept(std::string_view word);
  void expect(std::string_view word);
  const Token &expect_name();
  [[noreturn]] void fail_expecting(std::string_view wanted) const;

  /// A node that has the place and the name of `token`.
  template <class... Children> Node make(Syntax kind, const Token &token, Children... children) {
    Node node{kind, token.offset, token.kind == Token::Kind::Data ? "" : token.text};
    (add(node, std::move(children)), ...);
    return node;
  }
  void add(Node &parent, Node child) const;
  Node constant(Value value) const;

  /// Reads items between commas, and the closing bracket.
  void each_until(std::string_view closing, const std::function<void()> &read_item);
  /// One item, or several between commas.
  Node tuple_of(const std::function<Node()> &item);
  Node expression();
  /// An expression without `if`.
  Node disjunction();
  /// `name(arguments)` after a `|`.
  Node filter(Node value);

  const Source &source;

private:
  using Rule = Node (ExpressionParser::*)();
  Node chain(Syntax kind, std::initializer_list<std::string_view> operators, Rule operand);
  Node conjunction();
  Node negation();
  Node comparison();
  Node sum();
  Node concatenation();
  Node product();
  Node power();
  Node filtered();
  Node test(Node value);
  Node signed_value();
  Node postfix();
  Node subscript(Node object);
  Node primary();
  Node number();
  void add_arguments(Node &call);

  std::vector<Token> tokens;
  size_t at = 0;
  size_t nesting = 0;
};

} // namespace nntrainer::jinja
