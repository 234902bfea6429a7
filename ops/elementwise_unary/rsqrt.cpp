// RSQRT: 1 / sqrt(x).
//
// The root and the quotient are each rounded to fp32, and the result to the element's type.

#include <cmath>

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"

namespace tosaref::ops::RSQRT {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(1 / std::sqrt(value_of(value))); });
};

Accuracy accuracy(const Arguments& /*op*/) { return within_ulps(2); }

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

}  // namespace tosaref::ops::RSQRT
