#pragma once

#include <array>
#include <bitset>
#include <iosfwd>
#include <string>
#include <vector>

namespace ml::train {

/// A shape b:c:h:w. Fewer than four sizes are taken from the right, and a size of 0 throws.
class TensorDim {
public:
  static constexpr size_t MAXDIM = 4;
  /// The highest bit is the batch's.
  using Axes = std::bitset<MAXDIM>;

  enum class Format { NCHW, NHWC };
  enum class DataType {
    QINT4,
    QINT8,
    QINT16,
    BCQ,
    Q4_K,
    Q6_K,
    Q4_0,
    UINT4,
    UINT8,
    UINT16,
    UINT32,
    FP16,
    FP32,
  };
  enum class StorageOrder { ROW_MAJOR, COL_MAJOR };

  struct TensorType {
    TensorType() : TensorType{Format::NCHW, DataType::FP32} {}
    TensorType(Format format, DataType data_type, StorageOrder order = StorageOrder::ROW_MAJOR)
        : format{format}, data_type{data_type}, storage_order{order} {}

    Format format;
    DataType data_type;
    StorageOrder storage_order;
  };

  /// These three are empty: all of their sizes are 0.
  TensorDim() = default;
  explicit TensorDim(TensorType type, const Axes &effective = 0b1111, const Axes &dynamic = 0)
      : type{type}, effective{effective}, dynamic{dynamic} {}
  TensorDim(Format format, DataType data_type, const Axes &effective = 0b1111,
            const Axes &dynamic = 0)
      : TensorDim(TensorType{format, data_type}, effective, dynamic) {}

  TensorDim(size_t b, size_t c, size_t h, size_t w, TensorType type = {},
            const Axes &effective = 0b1111, const Axes &dynamic = 0);
  TensorDim(size_t c, size_t h, size_t w, TensorType type = {}, const Axes &effective = 0b1111,
            const Axes &dynamic = 0)
      : TensorDim(1, c, h, w, type, effective, dynamic) {}
  TensorDim(size_t h, size_t w, TensorType type = {}, const Axes &effective = 0b1111,
            const Axes &dynamic = 0)
      : TensorDim(1, 1, h, w, type, effective, dynamic) {}
  TensorDim(size_t w, TensorType type = {}, const Axes &effective = 0b1111, const Axes &dynamic = 0)
      : TensorDim(1, 1, 1, w, type, effective, dynamic) {}
  TensorDim(size_t b, size_t c, size_t h, size_t w, Format format, DataType data_type,
            const Axes &effective = 0b1111, const Axes &dynamic = 0)
      : TensorDim(b, c, h, w, TensorType{format, data_type}, effective, dynamic) {}
  TensorDim(std::initializer_list<size_t> last_sizes, TensorType type = {});
  TensorDim(const std::array<size_t, 3> &sample, TensorType type = {})
      : TensorDim(1, sample[0], sample[1], sample[2], type) {}
  /// Such as "3:32:32".
  TensorDim(const std::string &shape, TensorType type = {}) { setTensorDim(shape, type); }
  TensorDim(const std::string &shape, Format format, DataType data_type = DataType::FP32,
            StorageOrder order = StorageOrder::ROW_MAJOR)
      : TensorDim(shape, TensorType{format, data_type, order}) {}

  static unsigned int getNumDim() { return MAXDIM; }

  size_t batch() const { return sizes[0]; }
  size_t channel() const { return sizes[1]; }
  size_t height() const { return sizes[2]; }
  size_t width() const { return sizes[3]; }
  size_t &operator[](unsigned int axis) { return sizes.at(axis); }
  const size_t &operator[](unsigned int axis) const { return sizes.at(axis); }
  size_t getTensorDim(unsigned int axis) const { return sizes.at(axis); }
  const size_t *getDim() const { return sizes.data(); }

  /// In an empty one, the other sizes become 1.
  void setTensorDim(unsigned int axis, size_t size);
  /// Returns 0, or throws.
  int setTensorDim(const std::string &shape, TensorType type = {});
  void batch(size_t size) { setTensorDim(0, size); }
  void channel(size_t size) { setTensorDim(1, size); }
  void height(size_t size) { setTensorDim(2, size); }
  void width(size_t size) { setTensorDim(3, size); }

  size_t getFeatureLen() const { return channel() * height() * width(); }
  size_t getDataLen() const { return batch() * getFeatureLen(); }
  bool isEmpty() const { return getDataLen() == 0; }
  /// The number of sizes above 1.
  unsigned int rank() const;
  std::array<size_t, MAXDIM> computeStrides() const;
  /// In bytes; 1 for the types that are narrower.
  unsigned int getDataTypeSize() const;

  /// `direction`, such as "1:0:2", orders c, h and w.
  TensorDim transpose(const std::string &direction) const;
  TensorDim transpose(const std::array<size_t, MAXDIM> &axes) const;
  void reverse();

  TensorType getTensorType() const { return type; }
  Format getFormat() const { return type.format; }
  DataType getDataType() const { return type.data_type; }
  StorageOrder getStorageOrder() const { return type.storage_order; }
  void setTensorType(TensorType value) { type = value; }
  void setFormat(Format value) { type.format = value; }
  void setDataType(DataType value) { type.data_type = value; }
  void setStorageOrder(StorageOrder value) { type.storage_order = value; }

  const Axes &getEffDimFlag() const { return effective; }
  const Axes &getDynDimFlag() const { return dynamic; }
  void setEffDimFlag(const Axes &axes) { effective = axes; }
  void setDynDimFlag(const Axes &axes) { dynamic = axes; }
  bool is_dynamic() const { return dynamic.any(); }
  /// The sizes of the effective axes; with `mark_dynamic`, -1 for the dynamic ones.
  std::vector<int> getEffectiveDimension(bool mark_dynamic = false) const;

  bool operator==(const TensorDim &other) const {
    return sizes == other.sizes && getFormat() == other.getFormat() &&
           getDataType() == other.getDataType();
  }
  bool operator!=(const TensorDim &other) const { return !(*this == other); }

private:
  std::array<size_t, MAXDIM> sizes{};
  TensorType type;
  Axes effective = 0b1111, dynamic = 0;
};

/// `Shape: b:c:h:w [ FP32 : NCHW ]` and a line break.
std::ostream &operator<<(std::ostream &out, const TensorDim &dimension);

} // namespace ml::train
