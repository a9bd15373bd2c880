#include "nntrainer/data/images.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/text.h"
#include "nntrainer/data/array_dataset.h"
#include "nntrainer/data/class_names.h"
#include "nntrainer/data/image_file.h"
#include "nntrainer/data/image_fitting.h"

#include <stb_image_resize.h>

#include <algorithm>
#include <filesystem>

namespace nntrainer {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_headers_checked = 100'000;
constexpr size_t most_checked_for_transparency = 16;
constexpr std::string_view system_names[] = {
    "$recycle.bin", "@eadir", "__macosx", "desktop.ini", "lost+found", "system volume information",
    "thumbs.db"};

/// The size to which an image of the size `own` is brought for `input`.
ImageSize target_size(const std::string &path, const ImageSize &own, const Field &input) {
  const Shape &shape = input.shape;
  if (shape.elements() != shape.back())
    return {static_cast<int>(shape[1]), static_cast<int>(shape[2]), static_cast<int>(shape[3])};
  // A flat input names no size to resize to, so the image must fit as it is.
  for (int channels : {1, 3, 4})
    if (own.pixels() * static_cast<size_t>(channels) == shape.elements())
      return {channels, own.height, own.width};
  fail("{}: the image has {}x{} pixels, but the input {} is flat ({}); to have images resized, "
       "give it a shape c:h:w and add a flatten layer",
       path, own.width, own.height, input.name, shape.sample_text());
}

bool has_transparent_pixels(const std::string &path) {
  const Image grey_and_alpha = read_image(path, 2);
  const std::span<const uint8_t> values = grey_and_alpha.values();
  for (size_t alpha = 1; alpha < values.size(); alpha += 2)
    if (values[alpha] == 0)
      return true;
  return false;
}

/// Finds from the headers what would otherwise stop a run midway.
void check_images(std::span<const std::string> files, const Field &input, const Warn &warn) {
  size_t looks_left = warn ? most_checked_for_transparency : 0;
  for (const std::string &file : files) {
    const ImageSize own = stored_size(file);
    const bool loses_alpha = target_size(file, own, input).channels < 4 && own.channels % 2 == 0;
    if (!loses_alpha || looks_left == 0)
      continue;
    --looks_left;
    // What lies under them is often black, which would hide a black drawing.
    if (has_transparent_pixels(file)) {
      warn(fmt::format("{}: transparent pixels are read in whatever colour they store; to choose "
                       "it, save such images with a background",
                       file));
      looks_left = 0;
    }
  }
}

class ImageArray final : public Array {
public:
  ImageArray(const std::string &name, std::vector<std::string> paths, const Field &input)
      : Array{name, paths.size(), {input.shape.elements()}}, files{std::move(paths)}, input{input},
        resized(values()) {}

  void read(size_t index, float *into) const override {
    const std::string &path = files[index];
    const Image image = read_image(path, target_size(path, stored_size(path), input).channels);
    const ImageSize size = target_size(path, image.size, input);
    const int width = image.size.width, height = image.size.height;

    const uint8_t *pixels = image.memory.get();
    const auto channels = static_cast<size_t>(image.size.channels);
    if (input.fit.is_set())
      return fit_image(pixels,
                       {channels, static_cast<size_t>(height), static_cast<size_t>(width), true},
                       input, into);
    if (width != size.width || height != size.height) {
      if (!stbir_resize_uint8(pixels, width, height, 0, resized.data(), size.width, size.height, 0,
                              image.size.channels))
        fail("{}: there is not enough memory to resize the image", path);
      pixels = resized.data();
    }
    for (size_t channel = 0; channel < channels; ++channel)
      for (size_t pixel = 0; pixel < size.pixels(); ++pixel)
        *into++ = static_cast<float>(pixels[pixel * channels + channel]) / 255;
  }

  std::string place(size_t index) const override { return files[index]; }

private:
  std::vector<std::string> files;
  Field input;
  mutable std::vector<uint8_t> resized;
};

class ClassArray final : public Array {
public:
  ClassArray(const std::string &name, std::vector<float> numbers)
      : Array{name, numbers.size(), {}}, numbers{std::move(numbers)} {}

  void read(size_t index, float *into) const override { *into = numbers[index]; }

private:
  std::vector<float> numbers;
};

/// What a folder holds, sorted, without the entries that operating systems hide in it.
struct Listing {
  std::vector<std::string> folders, images, others;

  explicit Listing(const std::string &folder) {
    std::error_code error, ignored;
    for (fs::directory_iterator entry{folder, error}, end; entry != end; entry.increment(error)) {
      const std::string name = lower_case(entry->path().filename().string());
      if (name.starts_with('.') || std::ranges::count(system_names, name) > 0)
        continue;
      auto &list = entry->is_directory(ignored) ? folders
                   : has_image_extension(name)  ? images
                                                : others;
      list.push_back(entry->path().string());
    }
    if (error)
      fail("{}: cannot read the folder: {}", folder, error.message());
    for (auto *list : {&folders, &images, &others})
      std::ranges::sort(*list);
  }
};

void append(std::vector<std::string> &list, std::span<const std::string> more) {
  list.insert(list.end(), more.begin(), more.end());
}

struct Found {
  std::vector<std::string> images, skipped;
  std::vector<std::string> classes; ///< with labels: the folders' names, and their images' counts
  std::vector<size_t> counts;
};

/// `above` are the real paths of the folders that led here.
void find_all_images(const std::string &folder, std::vector<std::string> above, Found &found) {
  const auto real_path = [](const std::string &path) {
    return (fs::canonical(path) / "").string();
  };
  const Listing listing{folder};
  above.push_back(real_path(folder));
  append(found.images, listing.images);
  append(found.skipped, listing.others);
  for (const std::string &inner : listing.folders)
    if (std::ranges::any_of(above, [target = real_path(inner)](const std::string &path) {
          return path.starts_with(target);
        }))
      found.skipped.push_back(inner); // a link back up would never end
    else
      find_all_images(inner, above, found);
}

bool holds_images(const std::string &folder) {
  Found found;
  find_all_images(folder, {}, found);
  return !found.images.empty();
}

void find_class_images(const std::string &root, Found &found) {
  const Listing top{root};
  if (top.folders.empty() && !top.images.empty())
    fail("{}: these images have no labels; put them in a folder for each class", root);
  append(found.skipped, top.images);
  append(found.skipped, top.others);
  for (const std::string &folder : top.folders) {
    const Listing listing{folder};
    if (listing.images.empty() && holds_images(folder))
      fail("{}: this class has folders but no images; give the folder that holds the class folders",
           folder);
    append(found.skipped, listing.folders);
    append(found.skipped, listing.others);
    if (listing.images.empty()) {
      found.skipped.push_back(folder);
      continue;
    }
    append(found.images, listing.images);
    found.classes.push_back(fs::path{folder}.filename().string());
    found.counts.push_back(listing.images.size());
  }
}

void check_format(const std::string &path, const SampleFormat &format, bool labelled) {
  if (format.inputs.size() != 1)
    fail("{}: images are one input, but the model takes {}", path, format.inputs.size());
  const Field &input = format.inputs[0];
  if (const size_t channels = input.shape[1]; channels == 2 || channels > 4)
    fail("{}: images have 1, 3 or 4 channels, but the input {} is {} (c:h:w)", path, input.name,
         input.shape.sample_text());
  if (labelled && format.labels.size() != 1)
    fail("{}: an image's class is one label, but the model takes {}", path, format.labels.size());
}

} // namespace

Arrays open_images(std::span<const std::string> paths, const SampleFormat &format,
                   const DataOptions &options) {
  const std::string &name = paths[0];
  const bool labelled = reads_labels(format, options);
  check_format(name, format, labelled);

  Found found;
  for (const std::string &path : paths) {
    std::error_code ignored;
    const bool is_folder = fs::is_directory(path, ignored);
    if (labelled && (!is_folder || paths.size() > 1))
      fail("{}: images get their labels from one folder that holds a folder for each class", path);
    if (labelled)
      find_class_images(path, found);
    else if (is_folder)
      find_all_images(path, {}, found);
    else
      found.images.push_back(path);
  }
  if (found.images.empty())
    fail("{}: the folder has no images ({}); for other data, name the files themselves", name,
         join(image_extensions, " "));
  if (!found.skipped.empty() && options.warn)
    options.warn(fmt::format("{}: left out {}, such as {}; images end in {}", name,
                             count_of(found.skipped.size(), "item"), found.skipped[0],
                             join(image_extensions, " ")));

  Arrays arrays;
  std::vector<float> numbers;
  if (labelled)
    arrays.class_names = number_classes(found.classes, name, format.labels[0], options);
  for (size_t i = 0; i < found.classes.size(); ++i) {
    const size_t number =
        at_place(name + ":", [&] { return class_number(found.classes[i], arrays.class_names); });
    numbers.insert(numbers.end(), found.counts[i], static_cast<float>(number));
  }
  if (found.images.size() <= most_headers_checked)
    check_images(found.images, format.inputs[0], options.warn);
  arrays.fields.push_back(
      std::make_unique<ImageArray>(name, std::move(found.images), format.inputs[0]));
  if (labelled)
    arrays.fields.push_back(std::make_unique<ClassArray>(name, std::move(numbers)));
  return arrays;
}

} // namespace nntrainer
