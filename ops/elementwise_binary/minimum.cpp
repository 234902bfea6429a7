// MINIMUM: the smaller of input1 and input2.

#include "ops/common/elementwise.h"
#include "quant/ordering.h"

namespace tosaref::ops::MINIMUM {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [&](T a, T b) { return apply_min_s(a, b, op.attributes.nan_mode); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::minimum,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}, {"input2", "in_out_t"}},
      .attributes = {"nan_mode"},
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
      .rules = {ranks_equal, shapes_broadcast},
      .check = broadcast_shape,
  };
}

}  // namespace tosaref::ops::MINIMUM
