// ABS: the absolute value. -0 becomes +0.

#include <cmath>

#include "ops/common/elementwise.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::ABS {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) {
    if constexpr (is_float<T>) {
      return round_to<T>(std::fabs(value_of(value)));
    } else {
      return value < 0 ? apply_sub_s(T{0}, value) : value;
    }
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::absolute,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int32>(loops, pro_int),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              row<Int64>(loops, ext_int64),
          },
      .rules = {no_overflow},
      .check = same_shape,
      .has_special_value_table = true,
  };
}

}  // namespace tosaref::ops::ABS
