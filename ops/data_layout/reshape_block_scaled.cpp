// RESHAPE_BLOCK_SCALED (deprecated): a RESHAPE of values and, if there are any, their scales.

#include "ops/common/blocks.h"
#include "ops/data_layout/reshape.h"

namespace tosaref::ops::RESHAPE_BLOCK_SCALED {
namespace {

Shapes check(Check& op) { return moved_with_scales(op, "input", "scales", reshaped(op).front()); }

void loops(Call& op) {
  for (Index i : range(std::ssize(op.outputs))) op.outputs[i].assign(op.inputs[i]);
}

template <class Value>
TypeRow scaled_row() {
  return row<Value, Fp8UE8M0>(loops, block_extensions<Value>());
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .operation = Operation::copy,
      .versions = dropped_from_1_1,
      .inputs = {{"input", "in_out_t"},
                 optional_scales("scales"),
                 constant_shape("new_value_shape", Role::new_shape)},
      .attributes = {"block_size"},
      .outputs = {{"output", "in_out_t"}, optional_scales("output_scales")},
      .columns = {"in_out_t", "scale_t"},
      .rows =
          {
              row<Bool>(loops, any_profile),
              row<Int8>(loops, pro_int),
              row<Int16>(loops, pro_int),
              row<Int32>(loops, pro_int),
              row<Int64>(loops, ext_int64),
              row<Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              scaled_row<Fp4E2M1>(),
              scaled_row<Fp6E2M3>(),
              scaled_row<Fp6E3M2>(),
              scaled_row<Fp8E4M3>(),
              scaled_row<Fp8E5M2>(),
              scaled_row<MxInt8>(),
          },
      .rules = {size_preserved, block_size_allowed, whole_blocks, one_scale_per_block,
                scales_on_both_sides},
      .check = check,
  };
}

}  // namespace tosaref::ops::RESHAPE_BLOCK_SCALED
