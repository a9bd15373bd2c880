#include "nntrainer/data/dataset.h"

#include "nntrainer/base/text.h"
#include "nntrainer/data/array_dataset.h"
#include "nntrainer/data/csv_arrays.h"
#include "nntrainer/data/dat_dataset.h"
#include "nntrainer/data/image_fitting.h"
#include "nntrainer/data/images.h"
#include "nntrainer/data/stored_array.h"
#include "nntrainer/data/text_windows.h"
#include "nntrainer/data/unzip.h"
#include "nntrainer/formats/npy.h"

#include <algorithm>
#include <filesystem>

namespace nntrainer {
namespace {

enum class Kind { Images, Dat, Idx, Npy, Csv };

constexpr size_t bytes_looked_at = 1024;

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char c) { return c < '\t'; });
}

/// Other programs call their tables of text .dat too. Floats are never all printable.
bool starts_like_table(const InputFile &file) {
  const std::string start = file.read_start(bytes_looked_at);
  return std::ranges::count(start, '\n') > 1 && std::ranges::all_of(start, [](char c) {
           return (c >= ' ' && c <= '~') || c == '\t' || c == '\n' || c == '\r';
         });
}

/// Such a file would otherwise be taken for a .dat, and its bytes for floats.
void refuse_other_formats(const std::string &path, std::string_view extension) {
  constexpr std::pair<std::string_view, std::string_view> remedies[] = {
      {".avif .heic .heif .tif .tiff .webp", "save the image as PNG or JPEG"},
      {".arrow .feather .h5 .hdf5 .mat .parquet .pickle .pkl .pt .rds .xls",
       "save the data as .npy or CSV"},
      {".7z .bz2 .rar .tar .tgz .xz .zst", "unpack it first"}};
  for (const auto &[extensions, remedy] : remedies)
    if (std::ranges::count(split(extensions, ' '), extension) > 0)
      fail("{}: {} files are not read; {}", path, extension, remedy);
}

Kind kind_of(const std::string &path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return Kind::Images;
  const InputFile file{path};
  if (file.size() == 0)
    fail("{}: the file is empty", path);
  // A .dat has no header, so it may start like anything else.
  const std::string extension = extension_of(path);
  if (extension == ".dat")
    return starts_like_table(file) ? Kind::Csv : Kind::Dat;
  if (has_image_extension(path))
    return Kind::Images;

  const std::string start = UnzippedFile{path}.read(bytes_looked_at);
  if (start.starts_with("PK\3\4"))
    fail("{}: this is a zip archive, as .npz and .xlsx files are; save it as .npy or CSV", path);
  if (start.starts_with(npy_magic) && extension == ".gz")
    fail("{}: a .npy file is read in place; unzip it first", path);
  if (start.starts_with(npy_magic) || extension == ".npy")
    return Kind::Npy;
  if (starts_like_idx(start))
    return Kind::Idx;
  if (is_text(start))
    return Kind::Csv;
  if (extension == ".csv" || extension == ".tsv" || extension == ".txt" || extension == ".gz")
    fail("{}: this is neither IDX nor UTF-8 text; save a table as CSV in UTF-8", path);
  refuse_other_formats(path, extension);
  // nntrainer's INI files give their data any name.
  return Kind::Dat;
}

/// Adds the file of the next input or label.
void add_file(Arrays &arrays, const std::string &path, Kind kind, const SampleFormat &format,
              const DataOptions &options) {
  const size_t at = arrays.fields.size();
  const BytesAre meaning = at < format.inputs.size() && !format.inputs[at].holds_indices
                               ? BytesAre::Pixels
                               : BytesAre::Numbers;
  if (kind == Kind::Idx)
    arrays.fields.push_back(open_idx(path, meaning));
  else if (kind == Kind::Npy)
    arrays.fields.push_back(open_npy(path, meaning));
  else if (kind == Kind::Csv)
    add_csv(arrays, path, format, options);
  else
    fail("{}: with several paths, each must be an IDX, .npy or CSV file; give a .dat or a folder "
         "of images on its own",
         path);
  if (at < format.inputs.size() && format.inputs[at].fit.is_set())
    arrays.fields[at] = fitted_images(std::move(arrays.fields[at]), format.inputs[at]);
}

} // namespace

std::unique_ptr<Dataset> open_dataset(std::span<const std::string> paths,
                                      const SampleFormat &format, const DataOptions &options) {
  if (paths.empty())
    fail("no data was given; name a file or a folder");
  if (format.inputs.empty())
    fail("{}: the model has no input to read this for", paths[0]);
  if (const std::string extension = extension_of(paths[0]);
      paths.size() == 1 && predicts_bytes(format) && extension != ".dat" && extension != ".npy" &&
      extension != ".csv")
    return open_text_windows(paths[0], format, options);
  std::vector<Kind> kinds(paths.size());
  std::ranges::transform(paths, kinds.begin(), kind_of);
  if (!options.label_column.empty() && std::ranges::count(kinds, Kind::Csv) == 0)
    fail("{}: the label column \"{}\" was named, but only CSV files have columns", paths[0],
         options.label_column);

  if (std::ranges::all_of(kinds, [](Kind kind) { return kind == Kind::Images; }))
    return array_dataset(open_images(paths, format, options), format);
  if (kinds == std::vector{Kind::Dat})
    return open_dat(paths[0], format, options);
  if (kinds == std::vector{Kind::Csv})
    return array_dataset(open_csv(paths[0], format, options), format);

  const size_t count = at_place(join(paths, ", ") + ":", [&] {
    return arrays_to_read(paths.size(), "file", format, options);
  });
  Arrays arrays;
  for (size_t i = 0; i < count; ++i)
    add_file(arrays, paths[i], kinds[i], format, options);
  return array_dataset(std::move(arrays), format);
}

} // namespace nntrainer
