// RESHAPE: the same elements in the same row-major order, under a new shape.

#include "ops/data_layout/reshape.h"

#include "ops/common/movement.h"

namespace tosaref::ops::RESHAPE {

Operator define() {
  return {
      .family = Family::movement,
      .operation = Operation::copy,
      .inputs = {{"input1", "in_out_t"}, constant_shape("shape", Role::new_shape)},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          Rows{
              row<Bool>(copy_input, any_profile),
              row<Int8>(copy_input, pro_int),
              row<Int16>(copy_input, pro_int),
              row<Int32>(copy_input, pro_int),
              row<Fp8E4M3>(copy_input, ext_fp8e4m3),
              row<Fp8E5M2>(copy_input, ext_fp8e5m2),
              row<Fp16>(copy_input, pro_fp),
              row<Bf16>(copy_input, ext_bf16),
              row<Fp32>(copy_input, pro_fp),
              row<Int64>(copy_input, ext_int64),
          } +
          every_row(copy_input, {block_scaled_types}),
      .rules = {size_preserved},
      .check = reshaped,
  };
}

}  // namespace tosaref::ops::RESHAPE
