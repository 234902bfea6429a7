#include "verif/flushing.h"

#include <cmath>

#include "quant/number_format.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

bool is_flushable(const Tensor& tensor, const NumberFormat& format, Index offset) {
  const double value = number_at(tensor, offset);
  return value != 0 && std::fabs(value) < format.normal_min;
}

}  // namespace

bool has_flushable_subnormal(const Tensor& tensor) {
  const NumberFormat format = format_of(tensor.type.dtype);
  for (Index i : range(format.may_flush ? tensor.type.shape.count() : 0)) {
    if (is_flushable(tensor, format, i)) return true;
  }
  return false;
}

void flush_subnormals(const Tensor& tensor) { flush_subnormals_of(tensor.type.dtype, tensor); }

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
