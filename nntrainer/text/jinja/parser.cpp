#include "nntrainer/text/jinja/parser.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/expression_parser.h"

#include <algorithm>
#include <utility>

namespace nntrainer::jinja {
namespace {

using enum Syntax;

class Parser : ExpressionParser {
public:
  explicit Parser(const Source &source) : ExpressionParser{source} {}

  /// Reads statements up to a tag that starts with one of `endings`, or else to the end.
  Node statements(std::initializer_list<std::string_view> endings = {}) {
    const Nested nested{*this};
    Node block{Block, peek().offset};
    const auto starts_tag = [&](std::string_view word) { return sees("{%") && sees(word, 1); };
    while (peek().kind != Token::Kind::End && std::ranges::none_of(endings, starts_tag))
      add(block, statement());
    return block;
  }

private:
  /// From the "%}" that opens a block to the "{%" of one of its `endings`.
  Node body(const Token &tag, std::initializer_list<std::string_view> endings) {
    expect("%}");
    Node block = statements(endings);
    if (!accept("{%"))
      source.fail_at(tag.offset, fmt::format("\"{0}\" is not closed by \"end{0}\"", tag.text));
    return block;
  }

  /// A body whose output becomes a value. No `break` can leave it.
  Node capture(const Token &tag) {
    const bool was_in_loop = std::exchange(in_loop, false);
    const std::string ending = "end" + tag.text;
    Node node = make(Capture, tag, body(tag, {ending}));
    expect(ending);
    in_loop = was_in_loop;
    return node;
  }

  Node values() {
    return tuple_of([&] { return expression(); });
  }

  Node statement() {
    const Token &opening = take();
    if (opening.kind == Token::Kind::Data)
      return make(Output, opening, constant(Text{opening.text}));
    const bool is_output = opening.text == "{{";
    Node node = is_output ? make(Output, opening, values()) : tag_statement(expect_name());
    expect(is_output ? "}}" : "%}");
    return node;
  }

  Node tag_statement(const Token &tag) {
    if (tag.text == "if")
      return if_statement(tag);
    if (tag.text == "for")
      return for_statement(tag);
    if (tag.text == "set")
      return set_statement(tag);
    if (tag.text == "macro")
      return macro(tag);
    if (tag.text == "filter")
      return make(Output, tag, filtered_capture(tag, true));
    // transformers' marker of answers; we find those by the origin of their text.
    if (tag.text == "generation")
      return make(Output, tag, capture(tag));
    if (in_loop && (tag.text == "break" || tag.text == "continue"))
      return make(tag.text == "break" ? Break : Continue, tag);

    const bool is_misplaced = tag.text.starts_with("end") || tag.text == "else" ||
                              tag.text == "elif" || tag.text == "break" || tag.text == "continue";
    source.fail_at(tag.offset, fmt::format("the tag \"{}\" {}", tag.text,
                                           is_misplaced ? "is out of place" : "is not supported"));
  }

  Node if_statement(const Token &tag) {
    Node node = make(If, tag);
    do {
      add(node, disjunction());
      add(node, body(tag, {"elif", "else", "endif"}));
    } while (accept("elif"));
    if (accept("else")) {
      add(node, constant(true));
      add(node, body(tag, {"endif"}));
    }
    expect("endif");
    return node;
  }

  Node for_statement(const Token &tag) {
    Node node = make(For, tag, targets());
    expect("in");
    add(node, tuple_of([&] { return disjunction(); }));
    add(node, accept("if") ? expression() : constant(true));
    const bool was_in_loop = std::exchange(in_loop, true);
    add(node, body(tag, {"else", "endfor"}));
    in_loop = was_in_loop;
    add(node, accept("else") ? body(tag, {"endfor"}) : make(Block, tag));
    expect("endfor");
    return node;
  }

  Node set_statement(const Token &tag) {
    Node node = make(Set, tag, targets());
    add(node, accept("=") ? values() : filtered_capture(tag, false));
    return node;
  }

  /// A variable, a namespace's attribute, or a tuple of such.
  Node targets() {
    const Nested nested{*this};
    return tuple_of([&] {
      if (accept("(")) {
        Node inner = targets();
        expect(")");
        return inner;
      }
      Node variable = make(Variable, expect_name());
      return accept(".") ? make(Attribute, expect_name(), std::move(variable))
                         : std::move(variable);
    });
  }

  /// Filters, and then the body that they apply to.
  Node filtered_capture(const Token &tag, bool starts_with_filter) {
    std::vector<Node> filters;
    while (std::exchange(starts_with_filter, false) || accept("|"))
      filters.push_back(filter(constant({})));
    Node value = capture(tag);
    for (Node &next : filters) {
      next.children.erase(next.children.begin());
      add(next, std::move(value));
      std::ranges::rotate(next.children, next.children.end() - 1);
      value = std::move(next);
    }
    return value;
  }

  Node macro(const Token &tag) {
    Node node = make(Macro, expect_name());
    expect("(");
    each_until(")", [&] {
      Node parameter = make(Labelled, expect_name());
      if (accept("="))
        add(parameter, expression());
      add(node, std::move(parameter));
    });
    add(node, capture(tag));
    return node;
  }

  bool in_loop = false;
};

} // namespace

Node parse(const Source &source) { return Parser{source}.statements(); }

} // namespace nntrainer::jinja
