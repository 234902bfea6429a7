#pragma once

#include <string>
#include <vector>

#include "core/tensor.h"

namespace tosaref {

/// The same elements with the axes reordered: axis i of the result is axis perms[i] of the tensor.
Tensor transposed(const Tensor& tensor, const Shape& perms);

/// The same with one axis from its end to its start. Either may share the tensor's memory.
Tensor reversed(const Tensor& tensor, Index axis);

/// An order of a tensor's axes, as devices often have it.
struct Layout {
  /// Of a tensor of this shape.
  [[nodiscard]] Shape stored_shape(const Shape& shape) const;
  /// Takes elements that are stored in this layout, and puts them in the order of `type`.
  [[nodiscard]] Tensor undo(const Buffer& stored, const TensorType& type) const;

  std::string name;
  Shape perms;  ///< stored axis i is axis perms[i] of the tensor
};

/// Those that a tensor of this shape could be confused with.
std::vector<Layout> other_layouts(const Shape& shape);

}  // namespace tosaref
