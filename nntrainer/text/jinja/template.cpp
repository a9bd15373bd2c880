#include "nntrainer/text/jinja/template.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"
#include "nntrainer/text/jinja/access.h"
#include "nntrainer/text/jinja/budget.h"
#include "nntrainer/text/jinja/builtins.h"
#include "nntrainer/text/jinja/loop.h"
#include "nntrainer/text/jinja/operators.h"
#include "nntrainer/text/jinja/parser.h"
#include "nntrainer/text/jinja/printing.h"

#include <map>
#include <utility>

namespace nntrainer::jinja {
namespace {

using enum Syntax;

/// The variables of the template, a macro's call, a capture or one pass of a loop.
struct Scope {
  Value find(std::string_view name) const {
    for (const Scope *scope = this; scope; scope = scope->outer) {
      spend_on_bytes(name.size());
      if (const auto found = scope->variables.find(name); found != scope->variables.end())
        return found->second;
    }
    return find_function(name);
  }

  const Scope *outer;
  std::map<std::string_view, Value> variables;
};

enum class Flow { Next, Break, Continue };

class Interpreter {
public:
  Flow execute(const Node &node, Scope &scope, Text &out) {
    const size_t outer = enter(node);
    const Flow flow = run(node, scope, out);
    leave(outer);
    return flow;
  }

  /// After an error, the place of the innermost node.
  size_t offset = 0;

private:
  size_t enter(const Node &node) {
    const size_t outer = std::exchange(offset, node.offset);
    spend(1);
    spend_on_bytes(node.name.size());
    if (++depth > max_depth)
      fail("macro calls and operations nest more than {} deep", max_depth);
    return outer;
  }

  void leave(size_t outer) {
    offset = outer;
    --depth;
  }

  Flow run(const Node &node, Scope &scope, Text &out) {
    switch (node.kind) {
    case Block:
      for (const Node &statement : node.children)
        if (const Flow flow = execute(statement, scope, out); flow != Flow::Next)
          return flow;
      break;
    case Output:
      print(evaluate(node[0], scope), out);
      break;
    case If:
      for (size_t i = 0; i < node.children.size(); i += 2)
        if (evaluate(node[i], scope).is_true())
          return execute(node[i + 1], scope, out);
      break;
    case For:
      return run_loop(node, scope, out);
    case Set:
      assign(node[0], evaluate(node[1], scope), scope);
      break;
    case Macro:
      scope.variables[node.name] = Function{[this, &node, &scope](const Arguments &arguments) {
        return call_macro(node, scope, arguments);
      }};
      break;
    default:
      return node.kind == Break ? Flow::Break : Flow::Continue;
    }
    return Flow::Next;
  }

  Flow run_loop(const Node &node, const Scope &scope, Text &out) {
    const Node &target = node[0], &condition = node[2], &body = node[3], &otherwise = node[4];
    const auto scope_with = [&](const Value &item) {
      Scope inner{&scope};
      assign(target, item, inner);
      return inner;
    };
    Loop loop{items_of(evaluate(node[1], scope)), [&](const Value &item) {
                return condition.constant.is_true() ||
                       evaluate(condition, scope_with(item)).is_true();
              }};

    // In Jinja, a pass that ends by `break` or `continue` does not rule out the `else`.
    bool has_finished_pass = false;
    for (Flow flow = Flow::Next; flow != Flow::Break && loop.advance();) {
      Scope inner = scope_with(loop.item());
      inner.variables["loop"] = &loop;
      flow = execute(body, inner, out);
      has_finished_pass |= flow == Flow::Next;
    }
    Scope inner{&scope};
    return has_finished_pass ? Flow::Next : execute(otherwise, inner, out);
  }

  static void assign(const Node &target, const Value &value, Scope &scope) {
    spend(1);
    spend_on_bytes(target.name.size());
    if (target.kind == Variable) {
      scope.variables[target.name] = value;
    } else if (target.kind == Attribute) {
      const Value object = scope.find(target[0].name);
      if (!object.as<Namespace>())
        fail("only a namespace's attributes can be set, but this is {}", object.description());
      object.as<Namespace>()->variables.set(Text{target.name}, value);
    } else {
      const std::vector<Value> items = items_of(value);
      if (items.size() != target.children.size())
        fail("{} cannot be unpacked into {}", count_of(items.size(), "value"),
             count_of(target.children.size(), "variable"));
      for (size_t i = 0; i < items.size(); ++i)
        assign(target[i], items[i], scope);
    }
  }

  Value call_macro(const Node &macro, const Scope &definition, const Arguments &arguments) {
    std::vector<std::string_view> names;
    for (size_t i = 0; i + 1 < macro.children.size(); ++i)
      names.push_back(macro[i].name);
    const std::vector<const Value *> given = arguments.match(names);
    Scope scope{&definition};
    for (size_t i = 0; i < names.size(); ++i) {
      spend(1);
      spend_on_bytes(names[i].size());
      const Value value = given[i]                    ? *given[i]
                          : macro[i].children.empty() ? Undefined{names[i]}
                                                      : evaluate(macro[i][0], scope);
      scope.variables[names[i]] = value;
    }
    return evaluate(macro.children.back(), scope);
  }

  Value evaluate(const Node &node, const Scope &scope) {
    const size_t outer = enter(node);
    Value value = compute(node, scope);
    leave(outer);
    return value;
  }

  Value compute(const Node &node, const Scope &scope) {
    switch (node.kind) {
    case Constant:
      return node.constant;
    case Variable:
      return scope.find(node.name);
    case And:
    case Or: {
      Value left = evaluate(node[0], scope);
      return left.is_true() == (node.kind == Or) ? std::move(left) : evaluate(node[1], scope);
    }
    case Conditional:
      return evaluate(node[evaluate(node[0], scope).is_true() ? 1 : 2], scope);
    case Comparison:
      return compare_all(node, scope);
    case Capture: {
      Scope inner{&scope};
      Text text;
      execute(node[0], inner, text);
      return text;
    }
    default:
      return apply(node, operands_of(node, scope));
    }
  }

  bool compare_all(const Node &node, const Scope &scope) {
    Value left = evaluate(node[0], scope);
    for (const Node &step : std::span{node.children}.subspan(1)) {
      Value right = evaluate(step[0], scope);
      if (!compare(step.name, left, right))
        return false;
      left = std::move(right);
    }
    return true;
  }

  /// The values of all children, from left to right.
  Arguments operands_of(const Node &node, const Scope &scope) {
    Arguments operands;
    operands.positional.reserve(node.children.size());
    for (const Node &child : node.children) {
      if (child.kind == Labelled) {
        operands.named.emplace_back(Text{child.name}, evaluate(child[0], scope));
      } else if (child.kind == Spread) {
        const Value spread = evaluate(child[0], scope);
        const auto &entries = spread.dict().entries;
        spend(2 * entries.size());
        operands.named.insert(operands.named.end(), entries.begin(), entries.end());
      } else {
        operands.positional.push_back(evaluate(child, scope));
      }
    }
    return operands;
  }

  static Value apply(const Node &node, Arguments operands) {
    std::vector<Value> &values = operands.positional;
    switch (node.kind) {
    case ListLiteral:
      return List{std::move(values)};
    case TupleLiteral:
      return List{std::move(values), List::Kind::Tuple};
    case DictLiteral: {
      Dict dict;
      for (size_t i = 0; i < values.size(); i += 2)
        dict.set(values[i], values[i + 1]);
      return dict;
    }
    case Attribute:
      return attribute(values[0], node.name);
    case Subscript:
      return subscript(values[0], values[1]);
    case Slice:
      return slice(values[0], values[1], values[2], values[3]);
    case Not:
      return !values[0].is_true();
    case Sign:
      return calculate(node.name, values[0].is_integer() ? Value{0} : Value{-0.0}, values[0]);
    case Arithmetic:
      return calculate(node.name, values[0], values[1]);
    default:
      const Value subject = operands.take_first();
      return call(node, subject, operands);
    }
  }

  static Value call(const Node &node, const Value &subject, const Arguments &arguments) {
    if (node.kind == Filter)
      return apply_filter(node.name, subject, arguments);
    if (node.kind == Test)
      return apply_test(node.name, subject, arguments);
    if (node.kind == MethodCall)
      return call_method(node.name, subject, arguments);
    if (!subject.as<Function>())
      fail("{} cannot be called", subject.description());
    return (*subject.as<Function>())(arguments);
  }

  size_t depth = 0;
};

} // namespace

Template::Template(std::string_view text) : source{text}, root{parse(source)} {}

Text Template::render(const Dict &variables) const {
  Scope scope{nullptr};
  for (const auto &[name, value] : variables.entries)
    scope.variables[name.text().view()] = value;

  Interpreter interpreter;
  Text out;
  try {
    const Budget budget;
    interpreter.execute(root, scope, out);
  } catch (const Error &error) {
    source.fail_at(interpreter.offset, error.what());
  }
  return out;
}

} // namespace nntrainer::jinja
