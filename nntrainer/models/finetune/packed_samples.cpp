#include "nntrainer/models/finetune/packed_samples.h"

#include <algorithm>
#include <numeric>

namespace nntrainer {

PackedSamples::PackedSamples(std::vector<TextSample> given, size_t context, std::string path)
    : samples{std::move(given)}, context{context}, path{std::move(path)} {
  // A file that is sorted by topic would otherwise give rows of one topic.
  std::vector<size_t> order(samples.size());
  std::iota(order.begin(), order.end(), size_t{0});
  Random{0}.shuffle(order);

  // Each goes into the fullest row that has room.
  std::multimap<size_t, size_t> rows_by_room;
  for (const size_t number : order) {
    const size_t length = samples[number].positions();
    auto best = rows_by_room.lower_bound(length);
    if (best == rows_by_room.end()) {
      best = rows_by_room.emplace(context, rows.size());
      rows.emplace_back();
    }
    const auto [room, row] = *best;
    rows_by_room.erase(best);
    rows[row].push_back(number);
    rows_by_room.emplace(room - length, row);
  }
}

void PackedSamples::read(size_t index, std::span<float *const> fields) const {
  float *ids = fields[0], *positions = fields[1], *labels = fields[2];
  size_t at = 0;
  for (const size_t number : rows[index]) {
    const TextSample &sample = samples[number];
    for (size_t i = 0; i < sample.positions(); ++i, ++at) {
      ids[at] = static_cast<float>(sample.ids[i]);
      positions[at] = static_cast<float>(i);
      labels[at] = static_cast<float>(sample.is_target[i + 1] ? sample.ids[i + 1] : -1);
    }
  }
  std::fill(ids + at, ids + context, 0.f);
  std::iota(positions + at, positions + context, 0.f);
  std::fill(labels + at, labels + context, -1.f);
}

size_t PackedSamples::tokens_in(std::span<const float> label) {
  return label.rend() -
         std::find_if(label.rbegin(), label.rend(), [](float id) { return id >= 0; });
}

} // namespace nntrainer
