#include "quant/flushing.h"

#include <cmath>

#include "quant/number_format.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

bool is_flushable(const Tensor& tensor, const NumberFormat& format, Index offset) {
  const double value = number_at(tensor, offset);
  return value != 0 && std::fabs(value) < format.normal_min;
}

/// It looks at every element of a large tensor in each run on a datapath, so it only compares bits.
template <class Bits>
bool has_subnormal_bits(const Tensor& tensor, int fraction_bits) {
  const auto largest = static_cast<Bits>((Bits{2} << fraction_bits) - 2);
  bool has_any = false;
  for (const Bits bits : std::span(tensor.data.as<Bits>(), tensor.type.shape.count()))
    has_any |= static_cast<Bits>(2 * bits - 1) < largest;
  return has_any;
}

}  // namespace

bool has_flushable_subnormal(const Tensor& tensor) {
  const DType dtype = tensor.type.dtype;
  const NumberFormat format = format_of(dtype);
  if (dtype == DType::Fp32) return has_subnormal_bits<std::uint32_t>(tensor, format.fraction_bits);
  if (dtype == DType::Fp16 || dtype == DType::Bf16)
    return has_subnormal_bits<std::uint16_t>(tensor, format.fraction_bits);
  for (Index i : range(format.may_flush ? tensor.type.shape.count() : 0)) {
    if (is_flushable(tensor, format, i)) return true;
  }
  return false;
}

void flush_subnormals(const Tensor& tensor) {
  if (has_flushable_subnormal(tensor)) flush_subnormals_of(tensor.type.dtype, tensor);
}

void flush_subnormals_of(DType dtype, const Tensor& tensor) {
  const NumberFormat format = format_of(dtype);
  for (Index i : range(format.may_flush ? tensor.type.shape.count() : 0)) {
    if (is_flushable(tensor, format, i))
      store_number(tensor, i, std::copysign(0, number_at(tensor, i)));
  }
}

Tensor flushed(const Tensor& tensor) {
  if (!has_flushable_subnormal(tensor)) return tensor;
  const Tensor copy = tensor.copy();
  flush_subnormals(copy);
  return copy;
}

}  // namespace tosaref
