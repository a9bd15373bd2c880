#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <exception>
#include <unistd.h>

namespace nntr::python {

/// A call into the engine. It runs without the GIL, and takes it back to call Python.
class Call {
public:
  /// With a busy Python thread, each look at the signals waits 5 ms for the GIL.
  static constexpr std::chrono::milliseconds signal_interval{100};

  /// Returns what `work` does, unless Python has raised meanwhile.
  template <class Work> auto run(const Work &work) {
    auto result = [&] {
      const WithoutGil released{thread};
      try {
        return work();
      } catch (...) {
        throw_if_interrupted();
        throw;
      }
    }();
    throw_if_interrupted();
    return result;
  }

  /// Calls Python from within `run`. Ctrl-C may raise in any callback, so an exception is kept and
  /// interrupts the work, which can then stop between two steps and save.
  template <class Action> void with_gil(const Action &action) {
    if (interruption)
      return;
    const WithGil held{thread};
    try {
      unless_python_exits(action);
    } catch (const pybind11::error_already_set &) {
      interruption = std::current_exception();
    }
  }

  /// Also lets Python handle its signals.
  bool is_interrupted() {
    if (Clock::now() >= next_look) {
      with_gil([] {
        if (PyErr_CheckSignals() != 0)
          throw pybind11::error_already_set{};
      });
      next_look = Clock::now() + signal_interval;
    }
    return static_cast<bool>(interruption);
  }

  void throw_if_interrupted() const {
    if (interruption)
      std::rethrow_exception(interruption);
  }

private:
  using Clock = std::chrono::steady_clock;

  /// At its exit, Python before 3.14 unwinds a daemon thread that wants the GIL. Going through the
  /// destructors below would abort the process, so the thread sleeps instead.
  template <class Action> static void unless_python_exits(const Action &action) {
    try {
      action();
    } catch (...) {
      while (!std::current_exception())
        pause();
      throw;
    }
  }

  static void take_gil(PyThreadState *thread) {
    unless_python_exits([&] { PyEval_RestoreThread(thread); });
  }

  struct WithoutGil {
    explicit WithoutGil(PyThreadState *thread) : thread{thread} { PyEval_SaveThread(); }
    ~WithoutGil() { take_gil(thread); }
    PyThreadState *thread;
  };

  struct WithGil {
    explicit WithGil(PyThreadState *thread) { take_gil(thread); }
    ~WithGil() { PyEval_SaveThread(); }
  };

  PyThreadState *thread = PyThreadState_Get();
  Clock::time_point next_look = Clock::now() + signal_interval;
  std::exception_ptr interruption;
};

} // namespace nntr::python
