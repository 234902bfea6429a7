#include "reference_model/plan/precise.h"

#include <algorithm>

#include "core/planes.h"
#include "quant/element.h"

namespace tosaref {

Tensor widen_to_fp64(const Tensor& tensor) {
  const auto& [dtype, shape] = tensor.type;
  if (dtype == precise_type(dtype)) return tensor;
  if (is_block_scaled(dtype)) {
    const auto [values, scales] = split_planes(tensor);
    return join_planes({widen_to_fp64(values), widen_to_fp64(scales)});
  }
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
    const bool has_data =
        !value.is_dynamic() && value.elements_present() >= value.type.shape.count();
    value.data = has_data ? widen_to_fp64({value.type, value.elements()}).data : Buffer{};
    value.packed = nullptr;
    value.widened_from = std::exchange(value.type.dtype, precise_type(value.type.dtype));
  }
}

}  // namespace tosaref
