// Runs all tests of the kernels through recording copies of the back ends, and then prints which
// operations they called. Unless a filter has left tests out, an untested one is a failure.
//
//     test_kernels [--chosen=BACKEND] [GoogleTest's options]
//
// With `--chosen`, the library must choose that back end on this CPU, and only it is tested.

#include "nntrainer/base/text.h"
#include "test/kernels/recording.h"
#include "test/support/backends.h"

#include <fmt/core.h>

#include <algorithm>

namespace nntrainer::test {
namespace {

/// Tables within `quantized` are named for their type, but for that of the key-value cache.
std::string_view type_of(std::string_view operation) {
  const auto path = split(operation, '.');
  if (path.front() == "bf16_gemm")
    return "bf16";
  if (path.front() != "quantized")
    return "fp32";
  if (path[1] == "cache")
    return "fp16";
  return path[1].starts_with("convert_") ? split(path[1], '_').back() : path[1];
}

/// Returns whether every operation was called on every back end.
bool print_operations(const std::deque<Recording> &recordings) {
  fmt::print("\n{:<44}{:<7}", "operation", "type");
  for (const Recording &recording : recordings)
    fmt::print("{:>13}", recording.kernels.name);

  size_t tested = 0;
  // The last back end has all operations, and the others may lack some at the end of the table.
  const std::vector<Operation> &rows = recordings.back().operations;
  for (size_t row = 0; row < rows.size(); ++row) {
    fmt::print("\n{:<44}{:<7}", rows[row].name, type_of(rows[row].name));
    bool everywhere = true;
    for (const Recording &recording : recordings) {
      if (row >= recording.operations.size()) {
        fmt::print("{:>13}", "-");
        continue;
      }
      const bool called = *recording.operations[row].was_called;
      fmt::print("{:>13}", called ? "tested" : "UNTESTED");
      everywhere &= called;
    }
    tested += everywhere;
  }
  fmt::print("\n{} of {} operations are tested on every back end\n", tested, rows.size());
  return tested == rows.size();
}

int run(int argc, char **argv) {
  std::vector<const Kernels *> &backends = tested_backends();
  constexpr std::string_view option = "--chosen=";
  if (argc > 1 && std::string_view{argv[1]}.starts_with(option)) {
    const std::string_view expected = argv[1] + option.size();
    if (default_backend().name != expected) {
      fmt::print("The library chose the back end {}, not {}\n", default_backend().name, expected);
      return 1;
    }
    backends = {&default_backend()};
  }

  const std::deque<Recording> recordings = record(backends);
  std::ranges::transform(recordings, backends.begin(), [](auto &copy) { return &copy.kernels; });

  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  if (GTEST_FLAG_GET(filter) != "*" || GTEST_FLAG_GET(list_tests))
    return status;
  return print_operations(recordings) ? status : 1;
}

} // namespace
} // namespace nntrainer::test

int main(int argc, char **argv) { return nntrainer::test::run(argc, argv); }
