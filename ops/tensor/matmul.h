#pragma once

// What MATMUL and MATMUL_T share.

#include "ops/common/accuracy.h"
#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "quant/arithmetic.h"

namespace tosaref {

inline std::vector<Argument> matmul_inputs() {
  return {{"A", "A_t", rank(3)},
          {"B", "B_t", rank(3), Role::weight},
          zero_point_argument("A_zp", unscaled("A_t"), Role::input_zero_point),
          zero_point_argument("B_zp", unscaled("B_t"), Role::weight_zero_point)};
}

template <class T>
T multiply_add(T sum, T a, T b) {
  if constexpr (is_float<T>) {
    // Unlike a convolution's, the product stays in fp32 even when the sum is narrower.
    return round_to<T>(apply_add_s(value_of(sum), apply_mul_s(value_of(a), value_of(b))));
  } else {
    return apply_add_s(sum, apply_mul_s(a, b));
  }
}

inline constexpr Rule transposed_shapes_match{
    "shapes_match", ERROR_IF{"(D != N && D != 1), or A and B disagree on C"},
    "A is [N, H, C], and B is [N, W, C] or [1, W, C]"};

/// The shape of A times the transpose of B.
inline Shape transposed_product_shape(Check& op, const Shape& a, const Shape& b) {
  if ((b[0] != a[0] && b[0] != 1) || a[2] != b[2])
    op.fail(transposed_shapes_match, "A is {} and B is {}", a, b);
  return {a[0], a[1], b[1]};
}

}  // namespace tosaref
