// ADD: input1 + input2.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::ADD {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T a, T b) { return apply_add_s(a, b); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::add,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}, {"input2", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int32>(loops, any_profile),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              row<Int64>(loops, ext_int64),
          },
      .rules = {ranks_equal, shapes_broadcast, no_overflow},
      .check = broadcast_shape,
      .accuracy = arithmetic_accuracy,
  };
}

}  // namespace tosaref::ops::ADD
