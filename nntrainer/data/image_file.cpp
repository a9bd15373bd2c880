#include "nntrainer/data/image_file.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/file.h"

#include <libexif/exif-data.h>
#include <stb_image.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace nntrainer {
namespace {

using namespace std::string_view_literals;

constexpr size_t most_pixels = size_t{1} << 27;
constexpr size_t largest_file = size_t{1} << 31;

[[noreturn]] void fail_as_cut_short(const std::string &path) {
  fail("{}: the image is cut short; copy or download it again", path);
}

[[noreturn]] void fail_to_decode(const std::string &path) {
  const InputFile explains_an_unreadable_file{path};
  const char *reason = stbi_failure_reason();
  if (reason && reason == "outofdata"sv)
    fail_as_cut_short(path);
  fail("{}: cannot decode the image: {}; if a viewer shows it, save it as PNG or JPEG", path,
       reason ? reason : "it is damaged");
}

bool is_pnm(std::string_view file) { return file.starts_with("P5") || file.starts_with("P6"); }

/// stb_image fills what is missing of a BMP, GIF or TGA with black, so its reads are watched.
struct Source {
  std::string_view rest;
  bool ran_out = false;

  static int read(void *self, char *into, int wanted) {
    Source &source = *static_cast<Source *>(self);
    source.ran_out |= source.rest.empty();
    const size_t count = source.rest.copy(into, static_cast<size_t>(wanted));
    source.rest.remove_prefix(count);
    return static_cast<int>(count);
  }

  static void skip(void *self, int count) {
    std::string_view &rest = static_cast<Source *>(self)->rest;
    rest.remove_prefix(std::min(rest.size(), static_cast<size_t>(count)));
  }

  static int is_at_end(void *self) { return static_cast<Source *>(self)->rest.empty(); }
};

/// A PGM or PPM names the level of white after its width and height, and stb_image ignores it.
void scale_to_white(const Image &image, std::string_view pnm) {
  int white = 0;
  pnm.remove_prefix(2);
  for (int numbers = 0; numbers < 3 && !pnm.empty();) {
    const size_t digits =
        std::from_chars(pnm.data(), pnm.data() + pnm.size(), white).ptr - pnm.data();
    numbers += digits > 0;
    const size_t step = pnm[0] == '#' ? pnm.find_first_of("\r\n") : std::max<size_t>(digits, 1);
    pnm.remove_prefix(std::min(step, pnm.size()));
  }
  if (white > 0 && white < 255)
    for (uint8_t &level : image.values())
      level = static_cast<uint8_t>(std::min((level * 255 + white / 2) / white, 255));
}

/// A PNG's EXIF chunk in the form that a JPEG has it, or nothing.
std::string exif_of_png(std::string_view png) {
  // After the signature, a chunk is a big-endian length, a name, the data and a checksum.
  constexpr size_t signature = 8, head = 8, checksum = 4;
  for (png.remove_prefix(signature); png.size() >= head;) {
    size_t length = 0;
    for (const unsigned char digit : png.substr(0, 4))
      length = length << 8 | digit;
    if (png.substr(4, 4) == "eXIf")
      return std::string{"Exif\0\0"sv}.append(png.substr(head, length));
    png.remove_prefix(std::min(head + std::min(length, png.size()) + checksum, png.size()));
  }
  return "";
}

/// Cameras store the sensor's rows as they are, and note how to turn them: 1 to 8, or else 0.
int orientation_in(std::string_view jpeg_or_exif) {
  const std::unique_ptr<ExifData, void (*)(ExifData *)> exif{exif_data_new(), exif_data_unref};
  if (!exif)
    throw std::bad_alloc{};
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(exif.get(), reinterpret_cast<const unsigned char *>(jpeg_or_exif.data()),
                      static_cast<unsigned>(jpeg_or_exif.size()));
  const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < sizeof(ExifShort))
    return 0;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

Image upright(Image stored, int orientation) {
  if (orientation < 2 || orientation > 8)
    return stored;
  const bool transposes = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation != 2 && orientation != 5 && orientation != 8;

  const auto [channels, height, width] = stored.size;
  Image image{{channels, transposes ? width : height, transposes ? height : width},
              {static_cast<uint8_t *>(std::malloc(stored.size.values())), std::free}};
  if (!image.memory)
    throw std::bad_alloc{};
  uint8_t *into = image.memory.get();
  for (int row = 0; row < image.size.height; ++row)
    for (int column = 0; column < image.size.width; ++column) {
      const int y = transposes ? column : row, x = transposes ? row : column;
      const size_t pixel =
          (from_bottom ? height - 1 - y : y) * width + (from_right ? width - 1 - x : x);
      into = std::copy_n(stored.memory.get() + pixel * channels, channels, into);
    }
  return image;
}

} // namespace

ImageSize stored_size(const std::string &path) {
  ImageSize size{};
  if (!stbi_info(path.c_str(), &size.width, &size.height, &size.channels))
    fail_to_decode(path);
  size.height = std::abs(size.height); // negative in a top-down BMP
  if (size.pixels() > most_pixels)
    fail("{}: the image has {}x{} pixels; the limit is 128M in all", path, size.width, size.height);
  // stb_image 2.27 misreads these two kinds of PGM and PPM without a word.
  if (const std::string extension = extension_of(path); extension == ".pgm" || extension == ".ppm")
    if (stbi_is_16_bit(path.c_str()) || InputFile{path}.size() < size.values())
      fail("{}: the image is cut short or has 16 bits a channel; save it as PNG", path);
  return size;
}

Image read_image(const std::string &path, int channels) {
  const InputFile file{path};
  if (file.size() >= largest_file)
    fail("{}: the file has {} bytes; the limit for an image is 2G", path, file.size());
  const std::string bytes = file.read_all();
  Source source{bytes};
  constexpr stbi_io_callbacks callbacks{Source::read, Source::skip, Source::is_at_end};
  Image image{{channels}, {nullptr, stbi_image_free}};
  image.memory.reset(stbi_load_from_callbacks(&callbacks, &source, &image.size.width,
                                              &image.size.height, nullptr, channels));
  if (source.ran_out)
    fail_as_cut_short(path);
  if (!image.memory)
    fail_to_decode(path);

  if (is_pnm(bytes))
    scale_to_white(image, bytes);
  const int orientation = bytes.starts_with("\xff\xd8")  ? orientation_in(bytes)
                          : bytes.starts_with("\x89PNG") ? orientation_in(exif_of_png(bytes))
                                                         : 0;
  return upright(std::move(image), orientation);
}

} // namespace nntrainer
