#include "api/capi/src/calls.h"

#include <cstdio>
#include <cstring>
#include <mutex>
#include <system_error>

namespace capi {
namespace {

/// No string, whose destructor would run before the program's own last calls.
thread_local char last_error[4096];

int note(int code, const char *message) noexcept {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return code;
}

struct WarningCallback {
  ml_train_warning_cb function = nullptr;
  void *user_data = nullptr;
};

std::mutex warning_mutex;
WarningCallback warning_callback;

} // namespace

int report_exception() noexcept {
  try {
    throw;
  } catch (const Failure &error) {
    return note(error.code, error.what());
  } catch (const std::logic_error &error) {
    return note(ML_ERROR_INVALID_PARAMETER, error.what());
  } catch (const std::bad_alloc &) {
    return note(ML_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::system_error &error) {
    return note(error.code() == std::errc::permission_denied ? ML_ERROR_PERMISSION_DENIED
                                                             : ML_ERROR_UNKNOWN,
                error.what());
  } catch (const std::exception &error) {
    return note(ML_ERROR_UNKNOWN, error.what());
  } catch (...) {
    return note(ML_ERROR_UNKNOWN, "a callback threw an exception");
  }
}

char *allocated_copy(const std::string &text) {
  char *copy = strdup(text.c_str());
  if (!copy)
    throw std::bad_alloc{};
  return copy;
}

Properties properties_in(va_list &arguments) {
  return [&arguments] {
    PropertyList properties;
    while (const char *property = va_arg(arguments, const char *))
      properties.emplace_back(property);
    return properties;
  };
}

Properties properties_in(const char *joined) {
  return [joined] { return joined ? PropertyList{joined} : PropertyList{}; };
}

void warn(const std::string &message) {
  std::unique_lock lock{warning_mutex};
  const auto [function, user_data] = warning_callback;
  lock.unlock();
  if (const InCallback mark; function)
    function(message.c_str(), user_data);
}

} // namespace capi

const char *ml_train_last_error() { return capi::last_error; }

int ml_train_set_warning_callback(ml_train_warning_cb cb, void *user_data) {
  return capi::guarded([&] {
    const std::lock_guard lock{capi::warning_mutex};
    capi::warning_callback = {cb, user_data};
  });
}
