#pragma once

#include "nntrainer/base/error.h"
#include "nntrainer/layers/declaration.h"
#include "nntrainer/layers/preprocessing/image_fit.h"

namespace nntrainer {

/// One input or label of a sample.
struct Field {
  std::string name; ///< the layer that takes it
  Shape shape;      ///< 1:c:h:w
  LabelKind kind = LabelKind::Values;
  bool holds_indices = false; ///< such as token ids, so bytes are not scaled as pixels
  ImageFit fit;
};

/// What a model takes for each sample, in the order of a `.dat` record.
struct SampleFormat {
  std::vector<Field> inputs;
  std::vector<Field> labels;
};

/// From a table's header: what the columns of one input or label are called.
using ColumnNames = std::vector<std::string>;

/// Samples that can be read in any order, from one thread at a time; or a stream of them, which
/// ignores the index and finds its end only when it gets there.
class Dataset {
public:
  virtual ~Dataset() = default;

  /// 0 for a stream.
  virtual size_t size() const = 0;
  bool is_stream() const { return size() == 0; }
  /// Of a stream: whether the sample just read was the last of a pass.
  virtual bool has_ended() const { return false; }
  virtual bool has_labels() const = 0;

  /// Writes each input and then, if there are labels, each label of a sample as planar floats.
  virtual void read(size_t index, std::span<float *const> fields) const = 0;

  /// For messages: "train.csv:12" or "x.npy: sample 11".
  virtual std::string place(size_t index) const = 0;

  /// The classes in the order of their numbers, if the data names them.
  virtual std::vector<std::string> class_names() const { return {}; }
  /// For each input and then each label, as far as the data names them.
  virtual std::vector<ColumnNames> column_names() const { return {}; }
};

struct DataOptions {
  /// If false, data that holds only inputs is accepted too, and any labels are left unread.
  bool needs_labels = true;
  /// The CSV column with the label; by default the last.
  std::string label_column;
  /// The model's classes, if it has named them: words in the data keep these numbers.
  std::vector<std::string> class_names;
  Warn warn;
  /// Those that the model was trained on: a table may have them in any order.
  std::vector<ColumnNames> column_names;
};

/// Opens a file or folder that holds inputs and labels, or the inputs' files followed by the
/// labels' files.
std::unique_ptr<Dataset> open_dataset(std::span<const std::string> paths,
                                      const SampleFormat &format, const DataOptions &options);

} // namespace nntrainer
