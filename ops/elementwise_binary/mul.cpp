// MUL: input1 * input2.
//
// An int32 product is shifted right with rounding, and must then fit. With a shift of 0 it wraps
// instead.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::MUL {
namespace {

constexpr Rule shift_in_range{"shift_in_range",
                              REQUIRE{"0 <= shift && shift <= 63", Hazard::illegal_value},
                              "a shift from 0 to 63"};
constexpr Rule shift_only_for_int32{"shift_only_for_int32",
                                    REQUIRE{"in_t == i32_t || shift == 0", Hazard::illegal_value},
                                    "a shift of 0 for every type but int32"};

constexpr Legal legal_shifts{"0 to 63 for int32, and else 0",
                             [](const Arguments& op, const Operand& /*operand*/) -> LegalValues {
                               return {0, op.input("input1").dtype() == DType::Int32 ? 63.0 : 0};
                             }};

Shapes check(Check& op) {
  if (op.input("shift").is_known()) {
    const std::int64_t shift = op.input("shift").integer();
    const DType dtype = op.input("input1").dtype();
    if (shift < 0 || shift > 63) op.fail(shift_in_range, "shift {}", shift);
    if (shift != 0 && dtype != DType::Int32) {
      op.fail(shift_only_for_int32, "shift {} for {}", shift, dtype);
    }
  }
  return broadcast_shape(op);
}

Int32 shifted_product(Int32 a, Int32 b, int shift) {
  // (product + 2^(shift - 1)) >> shift, in two steps because that sum can reach 2^63.
  const std::int64_t result =
      shift_right(add_rounding(shift_right(wide_mul(a, b), shift - 1), 1), 1);
  if (!fits<Int32>(result)) {
    fail(no_overflow, "{} * {} >> {} = {}, outside int32", a, b, shift, result);
  }
  return static_cast<Int32>(result);
}

constexpr auto loops = []<class In, class Out>(Call& op) {
  const Int8 shift = op.input("shift").scalar<Int8>();
  elementwise(op, [&](In a, In b) -> Out {
    if constexpr (std::is_same_v<In, Int32>) {
      if (shift > 0) return shifted_product(a, b, shift);
    }
    return apply_mul_s(widen<Out>(a), widen<Out>(b));
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::multiply,
      .is_monotone = true,
      .inputs = {{"input1", "in_t"},
                 {"input2", "in_t"},
                 constant_scalar("shift", DType::Int8, Role::shift, &legal_shifts)},
      .outputs = {{"output", "out_t"}},
      .columns = {"in_t", "out_t"},
      .rows =
          {
              row<Int8, Int32>(loops, pro_int),
              row<Int16, Int32>(loops, pro_int),
              row<Int32, Int32>(loops, any_profile),
              row<Fp16, Fp16>(loops, pro_fp),
              row<Bf16, Bf16>(loops, ext_bf16),
              row<Fp32, Fp32>(loops, pro_fp),
              row<Int64, Int64>(loops, ext_int64),
          },
      .rules = {ranks_equal, shapes_broadcast, shift_in_range, shift_only_for_int32, no_overflow},
      .check = check,
      .accuracy = arithmetic_accuracy,
  };
}

}  // namespace tosaref::ops::MUL
