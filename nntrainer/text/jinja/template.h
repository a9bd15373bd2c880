#pragma once

#include "nntrainer/text/jinja/source.h"
#include "nntrainer/text/jinja/syntax.h"

namespace nntrainer::jinja {

/// A template in the subset of Jinja that docs/chat-templates.md lists, set up as in transformers.
/// Errors start with the line and column.
class Template {
public:
  explicit Template(std::string_view text);

  Text render(const Dict &variables) const;

private:
  Source source;
  Node root;
};

} // namespace nntrainer::jinja
