#pragma once

#include "nntrainer/text/jinja/value.h"

namespace nntrainer::jinja {

/// The comments list a node's children.
enum class Syntax {
  // Expressions
  Constant,
  Variable,
  ListLiteral,  ///< items
  TupleLiteral, ///< items
  DictLiteral,  ///< keys and values, in turn
  Attribute,    ///< object
  Subscript,    ///< object, key
  Slice,        ///< object, start, stop, step
  Call,         ///< function, arguments
  MethodCall,   ///< object, arguments
  Filter,       ///< value, arguments
  Test,         ///< value, arguments
  Sign,         ///< operand
  Not,          ///< operand
  Arithmetic,   ///< left, right
  And,          ///< left, right
  Or,           ///< left, right
  Comparison,   ///< left, then a Labelled for each operator and its right side
  Conditional,  ///< condition, value, other value
  Capture,      ///< a Block, whose output is the value

  // Parts of other nodes
  Labelled, ///< a named argument's value, or a parameter's default
  Spread,   ///< the dictionary in `**arguments`

  // Statements
  Block,  ///< statements
  Output, ///< value
  If,     ///< conditions and blocks, in turn
  For,    ///< target, items, condition, body, else block
  Set,    ///< target, value
  Macro,  ///< a Labelled for each parameter, then a Capture
  Break,
  Continue,
};

struct Node {
  const Node &operator[](size_t child) const { return children[child]; }

  Syntax kind;
  size_t offset;    ///< in the source
  std::string name; ///< of a variable, attribute, operator, builtin, argument or macro
  Value constant;
  std::vector<Node> children;
  size_t height = 1;
};

} // namespace nntrainer::jinja
