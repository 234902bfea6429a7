#include "debug/diff/layout.h"

#include <algorithm>

#include "reference_model/lone_operator.h"

namespace tosaref {

namespace {

/// Runs an operator that only moves elements, on integers of their size. So it takes any type.
Tensor moved(Op op, const Tensor& tensor, const Shape& shape, const Attributes& attributes) {
  const auto types = {DType::Int8, DType::Int16, DType::Int32, DType::Int64};
  const DType bits = *std::ranges::find(types, element_size(tensor.type.dtype),
                                        [](DType each) { return element_size(each); });
  LoneOperator lone(op, {{{bits, tensor.type.shape}, tensor.data}}, {{bits, shape}}, attributes);
  lone.inputs.front().source = LoneOperator::Slot::ordinary;
  return {{tensor.type.dtype, shape}, lone.run().front().data};
}

}  // namespace

Tensor transposed(const Tensor& tensor, const Shape& perms) {
  const Shape shape = Layout{"", perms}.stored_shape(tensor.type.shape);
  Shape long_axes = perms;
  std::erase_if(long_axes, [&](Index axis) { return tensor.type.shape[axis] == 1; });
  if (std::ranges::is_sorted(long_axes)) return {{tensor.type.dtype, shape}, tensor.data};
  return moved(Op::TRANSPOSE, tensor, shape, {.perms = perms});
}

Tensor reversed(const Tensor& tensor, Index axis) {
  if (tensor.type.shape[axis] == 1) return tensor;
  return moved(Op::REVERSE, tensor, tensor.type.shape, {.axis = static_cast<std::int32_t>(axis)});
}

Shape Layout::stored_shape(const Shape& shape) const {
  Shape stored;
  for (const Index axis : perms) stored.push_back(shape[axis]);
  return stored;
}

Tensor Layout::undo(const Buffer& stored, const TensorType& type) const {
  Shape inverse(perms.size());
  for (Index i : range(perms.rank())) inverse[perms[i]] = i;
  return transposed({{type.dtype, stored_shape(type.shape)}, stored}, inverse);
}

std::vector<Layout> other_layouts(const Shape& shape) {
  switch (shape.rank()) {
    case 2: return {{"transposed", {1, 0}}};
    case 3: return {{"transposed in its last two axes", {0, 2, 1}}};
    case 4:
      return {{"NCHW", {0, 3, 1, 2}},
              {"NHWC, where the graph has NCHW", {0, 2, 3, 1}},
              {"NWHC", {0, 2, 1, 3}}};
    case 5: return {{"NCDHW", {0, 4, 1, 2, 3}}};
    default: return {};
  }
}

}  // namespace tosaref
