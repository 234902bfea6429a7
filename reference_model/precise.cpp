#include "reference_model/precise.h"

#include <algorithm>

#include "quant/element.h"

namespace tosaref {

Tensor widen_to_fp64(const Tensor& tensor) {
  const auto& [dtype, shape] = tensor.type;
  if (!is_floating_point(dtype) || dtype == DType::Fp64) return tensor;
  Tensor wide = Tensor::allocate({DType::Fp64, shape});
  for (Index i : range(shape.count())) {
    wide.data.as<double>()[i] = number_at(tensor.data.data(), dtype, i);
  }
  return wide;
}

void widen_to_fp64(Region& region, const std::vector<bool>& is_used) {
  for (Index id : range(std::ssize(region.values))) {
    Value& value = region.values[id];
    if (!is_used[id] || !is_floating_point(value.type.dtype)) continue;
    // An input may carry data that nothing reads, and that nothing has checked.
    const bool has_data = value.data.size() >= value.type.size_in_bytes();
    value.data = has_data ? widen_to_fp64({value.type, value.data}).data : Buffer{};
    value.widened_from = std::exchange(value.type.dtype, DType::Fp64);
  }
}

}  // namespace tosaref
