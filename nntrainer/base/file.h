#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace nntrainer {

// Every failure here is an Error that starts with the path.

/// The lower-cased extension with its dot, or "".
std::string extension_of(const std::string &path);

/// An open regular file, read at offsets: safe from several threads, and if the file shrinks.
class InputFile {
public:
  explicit InputFile(std::string path);
  InputFile(InputFile &&other) noexcept;
  ~InputFile();

  const std::string &path() const { return name; }
  size_t size() const { return bytes; }
  int descriptor() const { return fd; }

  /// Fills the whole of `into`.
  void read(size_t offset, std::span<std::byte> into) const;
  /// The first `most` bytes, or all of a shorter file.
  std::string read_start(size_t most) const;
  std::string read_all() const { return read_start(bytes); }

private:
  std::string name;
  int fd = -1;
  size_t bytes = 0;
};

/// Without a byte order mark, and with plain line ends for those of Windows and old Macs.
std::string as_plain_text(std::string text);
/// A whole file, as plain text.
std::string read_text(const std::string &path);

/// Makes mapped pages that were only read no longer resident, with those that the system mapped
/// around them. They come back when they are next read.
void release_pages(std::span<const std::byte> bytes, std::span<const std::byte> mapping);

/// A file's bytes, paged in on demand. Writing to them changes a private copy, never the file.
/// Touching a page that the file has since lost raises SIGBUS, so what is only read once is for
/// InputFile.
class MappedFile {
public:
  explicit MappedFile(const std::string &path);
  MappedFile(MappedFile &&other) noexcept;
  ~MappedFile();

  std::span<std::byte> bytes() const { return mapping; }

private:
  std::span<std::byte> mapping;
};

/// A file that appears under its name whole or not at all: it is written under a temporary name,
/// synced, then renamed. Without `commit` the old file stays as it was.
class AtomicFile {
public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile &) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span{text})); }
  size_t size() const { return written; }
  void commit();

private:
  std::string path;
  std::string temporary;
  int fd = -1;
  size_t written = 0;
};

/// Throws if an AtomicFile of `bytes` could not be written at `path` now.
void check_room_for(const std::string &path, size_t bytes);

} // namespace nntrainer
