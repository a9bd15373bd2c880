#include "nntrainer/text/jinja/expression_parser.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/real_text.h"
#include "nntrainer/text/jinja/budget.h"

#include <algorithm>

namespace nntrainer::jinja {

using enum Syntax;
using Kind = Token::Kind;

ExpressionParser::Nested::Nested(ExpressionParser &parser) : nesting{parser.nesting} {
  if (++nesting > max_nesting)
    parser.source.fail_at(parser.peek().offset,
                          fmt::format("brackets and blocks nest more than {} deep", max_nesting));
}

const Token &ExpressionParser::peek(size_t ahead) const {
  return tokens[std::min(at + ahead, tokens.size() - 1)];
}

bool ExpressionParser::sees(std::string_view word, size_t ahead) const {
  const Token &token = peek(ahead);
  return (token.kind == Kind::Name || token.kind == Kind::Symbol) && token.text == word;
}

bool ExpressionParser::accept(std::string_view word) {
  const bool is_there = sees(word);
  at += is_there ? 1 : 0;
  return is_there;
}

void ExpressionParser::expect(std::string_view word) {
  if (!accept(word))
    fail_expecting(fmt::format("\"{}\"", word));
}

const Token &ExpressionParser::expect_name() {
  if (peek().kind != Kind::Name)
    fail_expecting("a name");
  return take();
}

void ExpressionParser::fail_expecting(std::string_view wanted) const {
  const std::string found = peek().kind == Kind::String ? "a string" : '"' + peek().text + '"';
  source.fail_at(peek().offset, fmt::format("expected {}, but found {}", wanted, found));
}

void ExpressionParser::add(Node &parent, Node child) const {
  parent.height = std::max(parent.height, child.height + 1);
  if (parent.height > max_depth)
    source.fail_at(parent.offset, fmt::format("operations nest more than {} deep", max_depth));
  parent.children.push_back(std::move(child));
}

Node ExpressionParser::constant(Value value) const {
  return {.kind = Constant, .offset = tokens[at - 1].offset, .constant = std::move(value)};
}

Node ExpressionParser::tuple_of(const std::function<Node()> &item) {
  Node first = item();
  if (!sees(","))
    return first;
  Node tuple = make(TupleLiteral, peek(), std::move(first));
  while (accept(",") && !sees(")") && !sees("}}") && !sees("%}"))
    add(tuple, item());
  return tuple;
}

Node ExpressionParser::expression() {
  const Nested nested{*this};
  Node value = disjunction();
  while (sees("if")) {
    Node choice = make(Conditional, take());
    add(choice, disjunction());
    add(choice, std::move(value));
    add(choice, accept("else") ? expression() : constant({}));
    value = std::move(choice);
  }
  return value;
}

/// Operands with operators between them, grouped from the left.
Node ExpressionParser::chain(Syntax kind, std::initializer_list<std::string_view> operators,
                             Rule operand) {
  Node left = (this->*operand)();
  while (std::ranges::any_of(operators, [&](std::string_view word) { return sees(word); })) {
    left = make(kind, take(), std::move(left));
    add(left, (this->*operand)());
  }
  return left;
}

Node ExpressionParser::disjunction() { return chain(Or, {"or"}, &ExpressionParser::conjunction); }

Node ExpressionParser::conjunction() { return chain(And, {"and"}, &ExpressionParser::negation); }

Node ExpressionParser::negation() {
  if (!sees("not"))
    return comparison();
  const Nested nested{*this};
  const Token &word = take();
  return make(Not, word, negation());
}

Node ExpressionParser::comparison() {
  const auto sees_operator = [&] {
    return sees("==") || sees("!=") || sees("<") || sees("<=") || sees(">") || sees(">=") ||
           sees("in") || (sees("not") && sees("in", 1));
  };
  Node left = sum();
  if (!sees_operator())
    return left;
  Node node = make(Comparison, peek(), std::move(left));
  while (sees_operator()) {
    Node right = make(Labelled, take());
    if (right.name == "not")
      right.name += ' ' + take().text;
    add(right, sum());
    add(node, std::move(right));
  }
  return node;
}

Node ExpressionParser::sum() {
  return chain(Arithmetic, {"+", "-"}, &ExpressionParser::concatenation);
}

Node ExpressionParser::concatenation() {
  return chain(Arithmetic, {"~"}, &ExpressionParser::product);
}

Node ExpressionParser::product() {
  return chain(Arithmetic, {"*", "/", "//", "%"}, &ExpressionParser::power);
}

Node ExpressionParser::power() { return chain(Arithmetic, {"**"}, &ExpressionParser::filtered); }

Node ExpressionParser::filtered() {
  Node value = signed_value();
  while (sees("|") || sees("is"))
    value = accept("|") ? filter(std::move(value)) : test(std::move(value));
  return value;
}

Node ExpressionParser::filter(Node value) {
  Node node = make(Filter, expect_name(), std::move(value));
  if (sees("("))
    add_arguments(node);
  return node;
}

Node ExpressionParser::test(Node value) {
  const Token &is = take();
  const bool negated = accept("not");
  Node node = make(Test, expect_name(), std::move(value));
  // One argument needs no brackets: `x is divisibleby 3`.
  const bool value_follows = peek().kind != Kind::Symbol || sees("[") || sees("{");
  if (sees("("))
    add_arguments(node);
  else if (value_follows && !sees("else") && !sees("or") && !sees("and"))
    add(node, postfix());
  return negated ? make(Not, is, std::move(node)) : std::move(node);
}

Node ExpressionParser::signed_value() {
  if (!sees("-") && !sees("+"))
    return postfix();
  const Nested nested{*this};
  const Token &sign = take();
  return make(Sign, sign, signed_value());
}

Node ExpressionParser::postfix() {
  Node value = primary();
  while (true) {
    if (sees("[")) {
      value = subscript(std::move(value));
    } else if (sees("(")) {
      const size_t offset = value.offset;
      value = make(Call, peek(), std::move(value));
      value.offset = offset;
      add_arguments(value);
    } else if (!accept(".")) {
      return value;
    } else if (peek().kind == Kind::Integer) {
      value = make(Subscript, peek(), std::move(value));
      add(value, number());
    } else {
      const Token &name = expect_name();
      value = make(sees("(") ? MethodCall : Attribute, name, std::move(value));
      if (sees("("))
        add_arguments(value);
    }
  }
}

Node ExpressionParser::subscript(Node object) {
  Node node = make(Subscript, take(), std::move(object));
  const auto bound = [&] { return sees(":") || sees("]") ? constant(nullptr) : expression(); };
  add(node, sees(":") ? constant(nullptr) : expression());
  if (accept(":")) {
    node.kind = Slice;
    add(node, bound());
    add(node, accept(":") ? bound() : constant(nullptr));
  }
  expect("]");
  return node;
}

Node ExpressionParser::primary() {
  if (accept("true") || accept("True"))
    return constant(true);
  if (accept("false") || accept("False"))
    return constant(false);
  if (accept("none") || accept("None"))
    return constant(nullptr);
  if (peek().kind == Kind::Name)
    return make(Variable, take());
  if (peek().kind == Kind::Integer || peek().kind == Kind::Float)
    return number();
  if (peek().kind == Kind::String) {
    Text text;
    while (peek().kind == Kind::String)
      text.append(take().text);
    return constant(std::move(text));
  }
  if (accept("(")) {
    Node inner = sees(")") ? make(TupleLiteral, peek()) : tuple_of([&] { return expression(); });
    expect(")");
    return inner;
  }
  if (sees("[")) {
    Node list = make(ListLiteral, take());
    each_until("]", [&] { add(list, expression()); });
    return list;
  }
  if (!sees("{"))
    fail_expecting("a value");
  Node dict = make(DictLiteral, take());
  each_until("}", [&] {
    add(dict, expression());
    expect(":");
    add(dict, expression());
  });
  return dict;
}

Node ExpressionParser::number() {
  const Token &token = take();
  const auto read = [&](auto value) {
    if (read_number(token.text.data(), token.text.data() + token.text.size(), value).ec !=
        std::errc{})
      source.fail_at(token.offset, "the number does not fit in 64 bits");
    return constant(value);
  };
  return token.kind == Kind::Integer ? read(int64_t{}) : read(double{});
}

void ExpressionParser::add_arguments(Node &call) {
  expect("(");
  each_until(")", [&] {
    const bool is_named = peek().kind == Kind::Name && sees("=", 1);
    if (!is_named && !sees("**"))
      return add(call, expression());
    Node argument = make(is_named ? Labelled : Spread, take());
    if (is_named)
      expect("=");
    add(argument, expression());
    add(call, std::move(argument));
  });
}

void ExpressionParser::each_until(std::string_view closing,
                                  const std::function<void()> &read_item) {
  while (!sees(closing)) {
    read_item();
    if (!accept(","))
      break;
  }
  expect(closing);
}

} // namespace nntrainer::jinja
