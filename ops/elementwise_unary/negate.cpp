// NEGATE: output_zp - (input1 - input1_zp).
//
// An int8 or int16 is negated in 32 bits and then clipped. A float changes its sign, a zero too.

#include "ops/common/elementwise.h"
#include "ops/common/zero_point.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::NEGATE {
namespace {

Shapes check(Check& op) {
  check_zero_point(op, "input1_zp");
  check_zero_point(op, "output_zp");
  return same_shape(op);
}

constexpr auto loops = []<class T, class Acc>(Call& op) {
  const Int8 input_zp = zero_point(op, "input1_zp");
  const T output_zp = op.input("output_zp").scalar<T>();
  elementwise(op, [&](T value) {
    if constexpr (is_float<T>) {
      return round_to<T>(-value_of(value));
    } else {
      const Acc negated = apply_sub_s(Acc{0}, without_zero_point<Acc>(value, input_zp));
      return saturate_to<T>(apply_add_s(negated, widen<Acc>(output_zp)));
    }
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::negate,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"},
                 zero_point_argument("input1_zp", "in_out_t", Role::input_zero_point),
                 zero_point_argument("output_zp", "in_out_t", Role::output_zero_point)},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t", "acc_t"},
      .rows =
          {
              row<Int8, Int32>(loops, pro_int),
              row<Int16, Int32>(loops, pro_int),
              row<Int32, Int32>(loops, pro_int),
              row<Fp16, Fp16>(loops, pro_fp),
              row<Bf16, Bf16>(loops, ext_bf16),
              row<Fp32, Fp32>(loops, pro_fp),
              row<Int64, Int64>(loops, ext_int64),
          },
      .rules = {zero_point_only_for_int8, no_overflow},
      .check = check,
      .has_special_value_table = true,
  };
}

}  // namespace tosaref::ops::NEGATE
