#pragma once

#include "nntrainer/base/page_buffer.h"
#include "nntrainer/models/pretrained/stored_weight.h"
#include "nntrainer/tensor/ops/packed_matrix.h"

#include <deque>
#include <map>

namespace nntrainer {

/// The rows that a thread reads and packs at once, which bounds what it has mapped or converted.
size_t rows_per_piece(const StoredWeight &weight);

/// Packs `rows` rows of `weight` from `first` on, at `place` in `matrix`, on the calling thread.
void pack_piece(Cpu &cpu, const StoredWeight &weight, size_t first, size_t rows,
                ops::PackedMatrix &matrix, size_t place);

/// The bands of streamed matrices that were packed last. They go round one piece of memory, whose
/// pages so stay in place.
class BandCache {
public:
  /// No band is larger, unless a single panel is.
  static constexpr size_t band_bytes = size_t{1} << 20;

  explicit BandCache(size_t capacity) : capacity{capacity} {}

  bool holds(const StoredWeight &weight, size_t first_row) const {
    return places.contains({&weight, first_row});
  }
  /// Valid until the next call.
  const ops::PackedMatrix &fetch(Cpu &cpu, const StoredWeight &weight, size_t first_row,
                                 size_t rows);

private:
  using Key = std::pair<const StoredWeight *, size_t>;
  struct Band {
    Key key;
    size_t offset;
  };

  size_t make_room(size_t bytes);

  size_t capacity, next_offset = 0;
  std::optional<PageBuffer> memory;
  std::deque<Band> bands; ///< the oldest first
  std::map<Key, ops::PackedMatrix> places;
};

/// A matrix that stays in its file. Its products have the bits of a resident one's.
class StreamedMatrix final : public ops::WeightMatrix {
public:
  StreamedMatrix(StoredWeight weight, std::shared_ptr<BandCache> cache)
      : weight{std::move(weight)}, cache{std::move(cache)} {}

  void for_each_band(Cpu &cpu, BandVisitor visit) const override;
  void read_row(Cpu &cpu, size_t row, const Tensor &values) const override;
  void expect() const override;

  /// The matrix to read ahead while this one is in use.
  const StreamedMatrix *successor = nullptr;

private:
  StoredWeight weight;
  std::shared_ptr<BandCache> cache;
};

} // namespace nntrainer
