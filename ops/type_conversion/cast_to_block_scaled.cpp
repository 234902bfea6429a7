// CAST_TO_BLOCK_SCALED (deprecated): a CAST to a block-scaled type, with the values and the scales
// as two tensors.

#include "ops/common/blocks.h"

namespace tosaref::ops::CAST_TO_BLOCK_SCALED {
namespace {

Shapes check(Check& op) {
  check_block_size(op);
  const Shape& shape = op.input("input_data").shape();
  return {shape, scales_for(op, shape)};
}

constexpr auto loops = []<class In, class Scale, class Out>(Call& op) {
  const In* input = op.input("input_data").elements<In>();
  for (Index block : range(op.outputs[1].count())) {
    op.locate_offset(block, /*output=*/1);
    const double scale = scale_of_block(op, block);
    op.outputs[1].elements<Scale>()[block] = round_to<Scale>(scale);
    for (Index i : elements_of(block)) {
      op.locate_offset(i, /*output=*/0);
      op.outputs[0].elements<Out>()[i] = scaled_down<Out>(value_of(noted_access(input[i])), scale);
    }
  }
};

template <class In, class Out>
TypeRow row_for(Features more = {}) {
  return row<In, Fp8UE8M0, Out>(loops, block_extensions<Out>() | more);
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::cast,
      .versions = dropped_from_1_1,
      .inputs = {{"input_data", "in_t", rank_from(1)}},
      .attributes = {"block_size"},
      .outputs = {{"output_data", "out_t", rank_from(1)},
                  {"output_scale", "scale_t", rank_from(1), Role::scale}},
      .columns = {"in_t", "scale_t", "out_t"},
      .rows =
          {
              row_for<Bf16, Fp4E2M1>(),  // the draft does not ask for EXT-BF16 here
              row_for<Bf16, Fp6E2M3>(ext_bf16),
              row_for<Bf16, Fp6E3M2>(ext_bf16),
              row_for<Bf16, Fp8E4M3>(ext_bf16),
              row_for<Bf16, Fp8E5M2>(ext_bf16),
              row_for<Bf16, MxInt8>(ext_bf16),
              row_for<Fp32, Fp4E2M1>(),
              row_for<Fp32, Fp6E2M3>(),
              row_for<Fp32, Fp6E3M2>(),
              row_for<Fp32, Fp8E4M3>(),
              row_for<Fp32, Fp8E5M2>(),
              row_for<Fp32, MxInt8>(),
          },
      .rules = {block_size_allowed, whole_blocks},
      .check = check,
      .accuracy = block_accuracy,
  };
}

}  // namespace tosaref::ops::CAST_TO_BLOCK_SCALED
