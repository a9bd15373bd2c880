#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

namespace nntrainer::test {

/// Succeeds if `action` throws an error whose message holds every one of `parts`.
template <class Action>
testing::AssertionResult fails_with(Action &&action,
                                    std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const std::runtime_error &error) {
    for (std::string_view part : parts)
      if (std::string_view{error.what()}.find(part) == std::string_view::npos)
        return testing::AssertionFailure() << "no `" << part << "` in: " << error.what();
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

} // namespace nntrainer::test
