#include "nntrainer/formats/onnx/external_data.h"

#include "nntrainer/base/error.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace nntrainer::onnx {
namespace {

namespace fs = std::filesystem;

size_t number_at(const ExternalData::Place &place, const std::string &key, size_t otherwise) {
  const auto found = place.find(key);
  if (found == place.end())
    return otherwise;
  const std::string &text = found->second;
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size())
    fail("has external data whose {} is \"{}\", which is no size", key, text);
  return number;
}

bool lies_in(const fs::path &file, const fs::path &folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

} // namespace

ExternalData::Piece *ExternalData::DataFile::claim(size_t offset, size_t length) {
  // Pieces are apart, so only the last one that starts before this one's end can reach into it.
  if (const auto after = pieces.lower_bound(offset + length); after != pieces.begin())
    if (auto &[start, piece] = *std::prev(after); start + piece.length > offset)
      return start == offset && piece.length == length ? &piece : nullptr;
  return &pieces.emplace(offset, Piece{length}).first->second;
}

std::string ExternalData::path_of(const std::string &location) const {
  const fs::path relative{location};
  const auto refuse = [&] {
    fail("has its data in \"{}\", which is outside the model's folder", location);
  };
  if (relative.is_absolute() || std::ranges::count(relative, "..") > 0)
    refuse();

  std::error_code error;
  const fs::path folder = fs::absolute(model_path, error).parent_path();
  const fs::path file = fs::canonical(folder / relative, error);
  if (error || location.empty() || location.find('\0') != std::string::npos)
    fail("has its data in \"{}\", which is missing; keep that file beside the model", location);
  // In a download cache, the model and its data are both links into one other folder.
  if (!lies_in(file, fs::canonical(folder, error)) &&
      file.parent_path() != fs::canonical(model_path, error).parent_path())
    refuse();
  return file;
}

void ExternalData::attach(Array &array, const Place &place, size_t bytes) {
  if (!place.contains("location"))
    fail("has external data, but does not say where");
  const std::string &location = place.at("location");
  const std::string path = path_of(location);
  DataFile &file = files[path];
  if (!file.mapping)
    file.mapping = std::make_shared<const MappedFile>(path);

  const std::span<const std::byte> all = file.mapping->bytes();
  const size_t offset = number_at(place, "offset", 0), length = number_at(place, "length", bytes);
  if (offset > all.size() || length > all.size() - offset)
    fail("lies beyond the end of \"{}\"; was that file cut short, or is it another model's?",
         location);
  if (length == 0)
    return;
  // Otherwise a small file could stand for weights of any size, and training one change another.
  Piece *piece = file.claim(offset, length);
  if (!piece)
    fail("overlaps another tensor in \"{}\"", location);

  array.bytes = all.subspan(offset, length);
  array.owner = file.mapping;
  if (offset % element_bytes(array.type) == 0)
    return;
  if (!piece->aligned_copy) {
    piece->aligned_copy = std::make_shared<AlignedBuffer>(length);
    std::ranges::copy(array.bytes, piece->aligned_copy->data());
  }
  array.bytes = {piece->aligned_copy->data(), length};
  array.owner = piece->aligned_copy;
}

} // namespace nntrainer::onnx
