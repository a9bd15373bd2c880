#pragma once

#include "nntrainer/base/section.h"
#include "nntrainer/formats/onnx/terms/term.h"

#include <map>
#include <set>

namespace nntrainer::onnx {

/// A layer that the model may come to need.
struct Draft {
  std::string type;
  std::vector<Outlet> inputs;
  std::vector<Setting> settings;
  /// Constants, by the names that the layer has for them.
  std::vector<std::pair<std::string, Term>> weights;
  /// It need not be unique, or valid.
  std::string name;
};

/// The layers of one translation, each after its inputs. Where several nodes are recognised as one
/// layer, those of the single nodes stay, and nothing reads them.
class Network {
public:
  /// Folding may read or write this many values, and some more for each that the file holds.
  static constexpr int64_t free_folding = int64_t{1} << 26, folding_per_value = 16;
  /// What making a view counts as, where one is made for each position.
  static constexpr int64_t values_per_view = 64;
  static constexpr size_t most_drafts = 100'000;

  Network(int64_t batch, int64_t values_in_file)
      : batch{batch}, allowance{free_folding + folding_per_value * values_in_file} {}
  Network(const Network &) = delete;

  /// Returns an earlier layer if that does just the same.
  Outlet add(Draft draft, const Sizes &output);

  /// Call it before work or memory of that many values is spent on constants.
  void spend(int64_t values);

  /// The number of samples that the file's shapes are worked out for.
  const int64_t batch;
  std::vector<Draft> drafts;
  /// `identity_of` each embedding's table.
  std::set<size_t> tables;

private:
  int64_t allowance;
  std::map<std::string, size_t> by_meaning;
};

/// A setting's value: "3,3".
std::string listed(const Integers &numbers);
/// Throws unless it is finite in FP32.
std::string number_text(double number);
/// "3:32:32".
std::string sizes_text(const Sizes &sizes);

} // namespace nntrainer::onnx
