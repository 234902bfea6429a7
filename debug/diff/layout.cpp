#include "debug/diff/layout.h"

#include <algorithm>
#include <numeric>

namespace tosaref {

Tensor transposed(const Tensor& tensor, const Shape& perms) {
  const Shape& shape = tensor.type.shape;
  const Shape strides = shape.strides();
  Shape steps;
  for (const Index axis : perms) steps.push_back(strides[axis]);
  const Tensor result =
      Tensor::allocate({tensor.type.dtype, Layout{"", perms}.stored_shape(shape)});
  const Index size = element_size(tensor.type.dtype);
  Shape index(shape.size());
  for (Index i : range(shape.count())) {
    const Index source = std::inner_product(index.begin(), index.end(), steps.begin(), Index{0});
    std::copy_n(tensor.data.data() + source * size, size, result.data.data() + i * size);
    result.type.shape.advance(index);
  }
  return result;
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
