#pragma once

#include "nntrainer/text/jinja/value.h"

namespace nntrainer::jinja {

/// `object.name`. An undefined result refers to `name`.
Value attribute(const Value &object, std::string_view name);
/// `object[key]`.
Value subscript(const Value &object, const Value &key);
/// `object[start:stop:step]`, with none for a part left out.
Value slice(const Value &object, const Value &start, const Value &stop, const Value &step);

} // namespace nntrainer::jinja
