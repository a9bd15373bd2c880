#pragma once

#include "api/ccapi/src/properties.h"
#include "common.h"
#include "nntrainer.h"

#include <bit>
#include <cstdarg>
#include <functional>

// What it takes to be called from C.
namespace capi {

using ccapi::refuse;
using ml::train::PropertyList;

/// An error whose code does not follow from its kind.
class Failure : public std::runtime_error {
public:
  Failure(int code, const std::string &message) : std::runtime_error{message}, code{code} {}

  int code;
};

/// Within a `catch`: keeps the exception's message for ml_train_last_error, and gives its code.
int report_exception() noexcept;

template <class Body> int guarded(Body &&body) noexcept {
  try {
    body();
    return ML_ERROR_NONE;
  } catch (...) {
    return report_exception();
  }
}

template <class T> T *given(T *pointer, const char *what) {
  if (!pointer)
    refuse("{} is NULL", what);
  return pointer;
}

/// C may pass any number as an enum, and C++ may not read one that lies beyond its enumerators.
template <class Enum> int number_in(const Enum &given) { return std::bit_cast<int>(given); }

/// For the caller to `free`.
char *allocated_copy(const std::string &text);

/// Read once, and only after the handle has passed: a call with a bad one may well lack its NULL.
using Properties = std::function<PropertyList()>;
Properties properties_in(va_list &arguments);
Properties properties_in(const char *joined);

/// The whole body of a variadic function whose last named parameter is `last`. The statement sees
/// the others as `arguments`.
#define RETURN_GUARDED_VARIADIC(last, ...)                                                         \
  va_list arguments;                                                                               \
  va_start(arguments, last);                                                                       \
  const int status = capi::guarded([&] { __VA_ARGS__; });                                          \
  va_end(arguments);                                                                               \
  return status

/// Marks this thread as running a program's callback, whose calls must not wait for the model.
class InCallback {
public:
  InCallback() { ++depth; }
  InCallback(const InCallback &) = delete;
  ~InCallback() { --depth; }

  static bool now() { return depth > 0; }

private:
  static inline thread_local int depth = 0;
};

void warn(const std::string &message);

} // namespace capi
