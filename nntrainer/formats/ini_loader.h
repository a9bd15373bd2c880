#pragma once

#include "nntrainer/formats/ini.h"

#include <array>
#include <filesystem>

namespace nntrainer::ini {

/// The sections that are not layers.
constexpr std::array<std::string_view, 7> reserved_names{
    "model", "optimizer", "learningratescheduler", "train_set", "valid_set", "test_set", "dataset"};

bool is_reserved(std::string_view name);

/// A layer's name may have the punctuation, but not at its start.
constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyz0123456789-_./";
constexpr std::string_view name_punctuation = "-_./";

/// Throws unless the section's name is one that a layer may have.
void check_layer_name(const Section &layer);

/// For the section that takes a model past `most_ini_layers`.
[[noreturn]] void refuse_more_layers(const Section &layer);

/// Reads the files of one model, within the limits that they share.
class Loader {
public:
  /// Backbones are looked for in `folder`; without one they are refused.
  Loader(std::optional<std::filesystem::path> folder, const Warn &warn);

  std::vector<Section> read(const std::string &path);
  std::vector<Section> parse(std::string_view text, const std::string &name);

  /// The layers among the sections of the file `name`, with its INI backbones spliced in.
  std::vector<Section> layers_of(std::vector<Section> sections, const std::string &name);

private:
  void check_size(size_t more_bytes, const std::string &name) const;
  std::string path_of(const Section &backbone) const;
  std::vector<Section> backbone_layers(const Section &backbone);

  std::optional<std::filesystem::path> folder;
  Warn warn;
  /// The top file, and the backbones within it down to the one being read.
  std::vector<std::string> open_files;
  size_t byte_count = 0;
  size_t layer_count = 0;
};

} // namespace nntrainer::ini
