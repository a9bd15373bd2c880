#pragma once

#include "nntrainer/base/function_ref.h"
#include "nntrainer/formats/onnx/terms/network.h"

// Between terms, which have any rank and order, and layers, which take and give c:h:w.
namespace nntrainer::onnx {

/// The last two axes become h and w, and all others c.
Sizes natural_sizes(const Integers &sample_dims);

/// A flow with the type and the batch of `like`, whose values `outlet` gives in row-major order.
Term flow(const Term &like, const Integers &dims, const Outlet &outlet);

/// A sample's values in row-major order, after whatever permuting and reshaping that takes.
Outlet arranged(const Term &x, const Sizes &sizes);

/// The order of axes in which a flow is row-major as it is.
Order storage_order(const Term &x);

bool is_same_flow(const Term &a, const Term &b);

/// The flow whose order of axes the others of an operation should take: the largest, and among
/// equals one that is row-major.
Term leader_of(std::span<const Term> terms);

/// The part of a constant that one sample meets. Throws unless it is the same for all.
Term sample_of(const Term &constant, const std::optional<BatchPlace> &batch);

/// Whether a layer that gives a constant repeats it for each sample, or its reader broadcasts it.
enum class Copies { One, ForEachSample };

/// A layer that gives the constant. It is computed after `beside`, and trains if it is a parameter.
Outlet constant_layer(const Term &constant, const Sizes &sizes, const Outlet &beside,
                      Copies copies = Copies::One);

/// A flow as it is, or a constant as a flow.
Term as_flow(const Term &x);
/// A constant gets the batch of `partner`, whose axes correspond to its own.
Term as_flow(const Term &x, const Term &partner);

/// The batch's place in the result of terms whose axes correspond.
std::optional<BatchPlace> common_batch(std::span<const Term> terms);

/// A flow as it lies, with `axis` as one of a layer's axes.
struct Line {
  Line(const Term &x, size_t axis);

  /// The same axis of a term that differs from the flow only in its length.
  Outlet matching(const Term &other) const;
  /// The flow after a layer that keeps the other axes, and leaves that length of this one.
  Term after(Draft draft, int64_t length) const;
  /// The layer's key.
  Setting axis_setting() const { return {"axis", std::to_string(position + 1)}; }

  Outlet outlet;
  size_t position; ///< in `outlet.sizes`

private:
  Order order;
  Term stored;
  size_t stored_axis;
};

/// The flow after a layer that maps each row along `axis` to one of `length`.
Term through_rows(const Term &x, size_t axis, Draft draft, int64_t length);

/// The flow after a layer that maps each element on its own.
Term through(const Term &x, Draft draft);

} // namespace nntrainer::onnx
