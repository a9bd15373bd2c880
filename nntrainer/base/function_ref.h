#pragma once

#include <type_traits>

namespace nntrainer {

template <class Signature> class FunctionRef;

/// A reference to a callable. Unlike std::function it never allocates, so steps can use it.
template <class Result, class... Args> class FunctionRef<Result(Args...)> {
public:
  template <class Callable>
    requires std::is_invocable_r_v<Result, const Callable &, Args...>
  FunctionRef(const Callable &callable)
      : target{&callable}, call{[](const void *erased, Args... args) -> Result {
          return (*static_cast<const Callable *>(erased))(args...);
        }} {}

  Result operator()(Args... args) const { return call(target, args...); }

private:
  const void *target;
  Result (*call)(const void *, Args...);
};

} // namespace nntrainer
