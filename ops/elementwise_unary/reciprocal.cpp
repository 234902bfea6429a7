// RECIPROCAL: 1 / x, computed in fp32 and then rounded to the element's type.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"

namespace tosaref::ops::RECIPROCAL {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(1 / value_of(value)); });
};

Accuracy accuracy(const Arguments& /*op*/) { return within_ulps(1); }

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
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
      .accuracy = accuracy,
      .has_special_value_table = true,
  };
}

}  // namespace tosaref::ops::RECIPROCAL
