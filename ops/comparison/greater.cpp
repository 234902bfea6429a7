// GREATER: true where input1 > input2. False if either is a NaN.

#include "ops/common/elementwise.h"
#include "quant/convert.h"

namespace tosaref::ops::GREATER {
namespace {

constexpr auto loops = []<class In, class Out>(Call& op) {
  elementwise(op, [](In a, In b) -> Out { return value_of(a) > value_of(b); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input1", "in_t"}, {"input2", "in_t"}},
      .outputs = {{"output", "out_t"}},
      .columns = {"in_t", "out_t"},
      .rows =
          {
              row<Int32, Bool>(loops, pro_int),
              row<Fp16, Bool>(loops, pro_fp),
              row<Bf16, Bool>(loops, ext_bf16),
              row<Fp32, Bool>(loops, pro_fp),
              row<Int64, Bool>(loops, ext_int64),
          },
      .rules = {ranks_equal, shapes_broadcast},
      .check = broadcast_shape,
  };
}

}  // namespace tosaref::ops::GREATER
