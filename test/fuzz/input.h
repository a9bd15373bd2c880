#pragma once

#include "test/support/files.h"

namespace nntrainer::fuzz {

/// A fuzzer's bytes as files in a folder. A line `==> NAME <==` starts another file, and
/// `==> NAME +N <==` one that ends in N filling bytes, so that mutations are not spent on weights.
class Input {
public:
  /// Bytes before the first such line go to the first name. Other names than these are left out.
  Input(std::string_view bytes, std::span<const std::string_view> names);
  Input(const Input &) = delete;

  bool has(std::string_view name) const;
  std::string path(std::string_view name = "") const { return folder.path(name); }
  /// Empty if it is absent.
  std::string text(std::string_view name) const;

  /// The bytes that make `content` a file, with `filling` bytes after it.
  static std::string file(std::string_view name, std::string_view content, size_t filling = 0);

private:
  void add(std::string_view name, std::string_view content, size_t filling) const;

  test::TempFolder folder;
};

} // namespace nntrainer::fuzz
