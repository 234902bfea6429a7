// FLOOR: the nearest whole number at or below the input.

#include <cmath>

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"

namespace tosaref::ops::FLOOR {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(std::floor(value_of(value))); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::round_to_integer,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
          },
      .check = same_shape,
      .accuracy = correctly_rounded,
      .has_special_value_table = true,
  };
}

}  // namespace tosaref::ops::FLOOR
