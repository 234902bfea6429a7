// SELECT: input2 where input1 is true, and input3 elsewhere. It copies bits.

#include "ops/common/elementwise.h"

namespace tosaref::ops::SELECT {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](Bool condition, T a, T b) { return condition ? a : b; });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::select,
      .inputs = {{"input1", DType::Bool, any_rank, Role::condition},
                 {"input2", "in_out_t"},
                 {"input3", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Bool>(loops, any_profile),
              row<Int8>(loops, pro_int),
              row<Int16>(loops, pro_int),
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

}  // namespace tosaref::ops::SELECT
