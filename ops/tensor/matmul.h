#pragma once

// What MATMUL and MATMUL_T share.

#include "ops/common/accuracy.h"
#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "quant/arithmetic.h"

namespace tosaref {

inline std::vector<Argument> matmul_inputs() {
  return {{"A", "A_t", rank(3)},
          {"B", "B_t", rank(3)},
          constant_scalar("A_zp", unscaled("A_t")),
          constant_scalar("B_zp", unscaled("B_t"))};
}

template <class T>
T multiply_add(T sum, T a, T b) {
  if constexpr (is_float<T>) {
    // Unlike a convolution's, the product stays in fp32 even when the sum is narrower.
    return round_to<T>(checked_add(value_of(sum), wrapping_mul(value_of(a), value_of(b))));
  } else {
    return checked_add(sum, wrapping_mul(a, b));
  }
}

inline Accuracy matmul_accuracy(const Arguments& op) {
  return dot_product_accuracy(op, op.inputs.front().shape().back(), op.output().dtype());
}

inline constexpr Rule transposed_shapes_match{Verdict::error, "shapes_match",
                                              "A is [N, H, C], and B is [N, W, C] or [1, W, C]"};

/// The shape of A times the transpose of B.
inline Shape transposed_product_shape(Check& op, const Shape& a, const Shape& b) {
  if ((b[0] != a[0] && b[0] != 1) || a[2] != b[2])
    op.fail(transposed_shapes_match, "A is {} and B is {}", a, b);
  return {a[0], a[1], b[1]};
}

}  // namespace tosaref
