#pragma once

// What MATMUL and MATMUL_T share.

#include <algorithm>

#include "ops/common/accuracy.h"
#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "ops/decode.h"
#include "quant/arithmetic.h"

namespace tosaref {

inline std::vector<Argument> matmul_inputs(std::optional<Ranks> ranks_in_1_0 = {}) {
  return {{.name = "A", .type = "A_t", .ranks = rank_from(2), .ranks_in_1_0 = ranks_in_1_0},
          {.name = "B",
           .type = "B_t",
           .ranks = rank_from(2),
           .role = Role::weight,
           .ranks_in_1_0 = ranks_in_1_0},
          zero_point_argument("A_zp", unscaled("A_t"), Role::input_zero_point),
          zero_point_argument("B_zp", unscaled("B_t"), Role::weight_zero_point)};
}

/// The operand as [matrices, rows, columns], whatever batch axes it has.
template <class T>
View<T, 3> matrices(const Operand& operand) {
  const Shape& shape = operand.shape();
  return {operand, {shape.count(0, shape.rank() - 2), shape.end()[-2], shape.back()}};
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

inline constexpr Rule matrices_match{
    "shapes_match", ERROR_IF{"A and B disagree on C, or their batch axes do not broadcast"},
    "A is [..., H, C], and B is [..., C, W] or for MATMUL_T [..., W, C]. The batch axes align at "
    "the right, and are equal or 1"};

/// Applies matrices_match, and returns the output's shape.
inline Shapes matmul_shape(Check& op) {
  check_zero_point(op, "A_zp");
  check_zero_point(op, "B_zp");
  const Shape& a = op.input("A").shape();
  const Shape& b = op.input("B").shape();
  const bool is_transposed = op.definition.weight_layout == WeightLayout::NWC;
  const Batches batches = batches_of(op);
  const auto broadcast = [](Index one, Index other) {
    return one == other || one == 1 || other == 1;
  };
  if (a.back() != b.end()[is_transposed ? -1 : -2] ||
      !std::ranges::equal(batches.input, batches.weight, broadcast)) {
    op.fail(matrices_match, "A is {} and B is {}", a, b);
  } else if (batches.input != batches.weight) {
    op.needs = op.needs | draft;
  }
  Shape shape = batches.output;
  shape.insert(shape.end(), {a.end()[-2], b.end()[is_transposed ? -2 : -1]});
  return {shape};
}

}  // namespace tosaref
