#pragma once

// Tensors of any type, made from plain numbers. A double holds every element exactly, but for
// the largest int64s.

#include <vector>

#include "core/attributes.h"
#include "core/tensor.h"
#include "quant/element.h"

namespace tosaref {

inline double number_at(const Tensor& tensor, Index offset, bool is_unsigned = false) {
  return number_at(tensor.data.data(), tensor.type.dtype, offset, is_unsigned);
}

inline void store_number(const Tensor& tensor, Index offset, double value) {
  store_number(tensor.data.data(), tensor.type.dtype, offset, value);
}

/// As a CAST does it. The last block may be short.
void fill_blocks(const Tensor& tensor, const std::vector<double>& numbers);

/// Sets each element to value_at(offset), in ascending order.
template <class Function>
void fill_with(const Tensor& tensor, Function value_at) {
  if (is_block_scaled(tensor.type.dtype)) {
    std::vector<double> numbers;
    for (Index i : range(tensor.type.shape.count()))
      numbers.push_back(static_cast<double>(value_at(i)));
    return fill_blocks(tensor, numbers);
  }
  for (Index i : range(tensor.type.shape.count())) {
    store_number(tensor, i, static_cast<double>(value_at(i)));
  }
}

/// The values repeat if there are too few.
Tensor tensor_of(TensorType type, const std::vector<double>& values);

/// One element, as CLAMP's min_val and max_val hold it.
inline Bytes element_bytes(DType dtype, double value) {
  const Tensor element = tensor_of({dtype}, {value});
  return {element.data.bytes().begin(), element.data.bytes().end()};
}

/// A shape_t.
Tensor shape_of(const Shape& entries);

std::vector<double> numbers_of(const Tensor& tensor);

/// In decimal, with spaces between them.
std::string elements_text(const Tensor& tensor);

}  // namespace tosaref
