#include "nntrainer/data/batch_loader.h"

#include "nntrainer/base/aligned_buffer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <system_error>
#include <thread>

namespace nntrainer {
namespace {

constexpr size_t buffer_count = 2;

size_t batch_bytes(const Field &field, size_t batch_size) {
  const Shape shape = field.shape.with(0, batch_size);
  shape.check_size();
  return round_up(shape.elements() * sizeof(float), buffer_alignment);
}

bool all_finite(std::span<const float> values) {
  // Blocks of a fixed length without a branch, which compilers turn into vector code.
  constexpr size_t block = 64;
  constexpr uint32_t exponent = 0x7f800000;
  uint32_t found = 0;
  for (; values.size() >= block; values = values.subspan(block))
    for (size_t i = 0; i < block; ++i)
      found |= (std::bit_cast<uint32_t>(values[i]) & exponent) == exponent;
  return !found && std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// The memory of one batch, and what came of filling it.
class BatchBuffer {
public:
  BatchBuffer(const Dataset &data, const SampleFormat &format, size_t batch_size)
      : data{data}, fields{format.inputs}, inputs{format.inputs.size()} {
    if (data.has_labels())
      fields.insert(fields.end(), format.labels.begin(), format.labels.end());
    for (const Field &field : fields)
      memory.emplace_back(batch_bytes(field, batch_size));
    tensors.resize(fields.size());
    sample.resize(fields.size());
  }

  /// Reads up to `most` samples from position `first` of `order`, which is empty for the data's
  /// own. It returns whether the pass ends here.
  bool fill(std::span<const size_t> order, size_t first, size_t most) noexcept {
    failure = nullptr;
    try {
      batch = {std::span{tensors}.first(inputs), std::span{tensors}.subspan(inputs), 0};
      for (size_t at = first; batch.size < most && !batch.is_last; ++at) {
        read_sample(order.empty() ? at : order[at], batch.size++);
        batch.is_last = at + 1 == data.size() || data.has_ended();
      }
      for (size_t i = 0; i < fields.size(); ++i)
        tensors[i] = Tensor{memory[i].data(), fields[i].shape.with(0, batch.size)};
    } catch (...) {
      failure = std::current_exception();
    }
    return batch.is_last || failure;
  }

  const Batch *result() const {
    if (failure)
      std::rethrow_exception(failure);
    return &batch;
  }

private:
  void read_sample(size_t index, size_t row) {
    for (size_t i = 0; i < fields.size(); ++i)
      sample[i] = reinterpret_cast<float *>(memory[i].data()) + row * fields[i].shape.elements();
    data.read(index, sample);
    for (size_t i = 0; i < fields.size(); ++i) {
      const std::span values{sample[i], fields[i].shape.elements()};
      if (all_finite(values))
        continue;
      const auto bad = std::ranges::find_if(values, [](float v) { return !std::isfinite(v); });
      fail("{}: value {} of the {} {} is {}; every value must be finite", data.place(index),
           bad - values.begin(), i < inputs ? "input" : "label of", fields[i].name,
           std::isnan(*bad) ? "NaN" : "infinite");
    }
  }

  const Dataset &data;
  std::vector<Field> fields;
  size_t inputs;
  std::vector<AlignedBuffer> memory;
  std::vector<Tensor> tensors;
  std::vector<float *> sample;
  Batch batch{};
  std::exception_ptr failure;
};

} // namespace

/// Batch k of a pass lives in buffer k % 2. The reader may fill it once batch k - 2 is released.
struct BatchLoader::State {
  State(const Dataset &data, const SampleFormat &format, size_t batch_size)
      : data{data}, batch_size{batch_size},
        buffers{{data, format, batch_size}, {data, format, batch_size}} {}

  ~State() {
    {
      const std::lock_guard lock{mutex};
      stopping = true;
    }
    changed.notify_all();
    if (reader.joinable())
      reader.join();
  }

  void start_reader() {
    try {
      reader = std::thread{[this] { read_ahead(); }};
    } catch (const std::system_error &) {
      return; // `next` then reads each batch itself
    }
  }

  void read_ahead() {
    std::unique_lock lock{mutex};
    while (true) {
      changed.wait(lock,
                   [&] { return stopping || (!has_ended && filled < released + buffer_count); });
      if (stopping)
        return;
      fill_next(lock);
      changed.notify_all();
    }
  }

  void fill_next(std::unique_lock<std::mutex> &lock) {
    const size_t first = skipped + filled * batch_size;
    BatchBuffer &buffer = buffers[filled % buffer_count];
    filling = true;
    lock.unlock();
    const bool is_last = buffer.fill(order, first, batch_size);
    lock.lock();
    filling = false;
    has_ended |= is_last;
    ++filled;
  }

  const Dataset &data;
  const size_t batch_size;
  BatchBuffer buffers[buffer_count];
  std::vector<size_t> order;

  std::mutex mutex;
  std::condition_variable changed;
  size_t skipped = 0;
  size_t filled = 0, taken = 0, released = 0;
  bool has_ended = true, filling = false, stopping = false;
  std::thread reader;
};

BatchLoader::BatchLoader(const Dataset &data, const SampleFormat &format, size_t batch_size) {
  if (batch_size == 0)
    fail("the batch size must be at least 1");
  state = std::make_unique<State>(
      data, format, data.is_stream() ? batch_size : std::min(batch_size, data.size()));
}

BatchLoader::~BatchLoader() = default;

size_t BatchLoader::planned_bytes(const SampleFormat &format, size_t batch_size) {
  size_t bytes = 0;
  for (const auto *fields : {&format.inputs, &format.labels})
    for (const Field &field : *fields)
      bytes += batch_bytes(field, batch_size);
  return buffer_count * bytes;
}

void BatchLoader::start(std::optional<Random> shuffle, size_t skipped) {
  State &s = *state;
  std::unique_lock lock{s.mutex};
  s.has_ended = true;
  s.changed.wait(lock, [&] { return !s.filling; });
  s.filled = s.taken = s.released = 0;

  s.order.resize(shuffle ? s.data.size() : 0);
  std::iota(s.order.begin(), s.order.end(), size_t{0});
  if (shuffle)
    shuffle->shuffle(s.order);
  s.skipped = skipped;
  s.has_ended = !s.data.is_stream() && skipped >= s.data.size();
  if (s.data.size() == s.batch_size && !s.has_ended)
    s.fill_next(lock);
  else if (!s.reader.joinable())
    s.start_reader();
  s.changed.notify_all();
}

const Batch *BatchLoader::next() {
  State &s = *state;
  std::unique_lock lock{s.mutex};
  if (s.has_ended && s.taken == s.filled)
    return nullptr;
  s.released = s.taken;
  if (!s.reader.joinable() && s.filled == s.taken)
    s.fill_next(lock);
  // Unlocked, or the reader would wake only to wait for the mutex.
  lock.unlock();
  s.changed.notify_all();
  lock.lock();
  s.changed.wait(lock, [&] { return s.filled > s.taken; });
  return s.buffers[s.taken++ % buffer_count].result();
}

} // namespace nntrainer
