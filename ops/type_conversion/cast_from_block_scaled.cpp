// CAST_FROM_BLOCK_SCALED (deprecated): each value times its block's scale.

#include "ops/common/blocks.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::CAST_FROM_BLOCK_SCALED {
namespace {

Shapes check(Check& op) {
  check_block_size(op);
  check_scales(op, "input_data", "input_scale");
  return {op.input("input_data").shape()};
}

constexpr auto loops = []<class In, class Scale, class Out>(Call& op) {
  const In* values = op.input("input_data").elements<In>();
  const Scale* scales = op.input("input_scale").elements<Scale>();
  for (Index i : range(op.output().count())) {
    op.locate_offset(i);
    const auto value = value_of(noted_access(values[i]));
    const auto scale = value_of(noted_access(scales[i / block_size]));
    op.output().elements<Out>()[i] = round_to<Out>(apply_mul_s(value, scale));
  }
};

Accuracy accuracy(const Arguments& /*op*/) { return {.mode = Accuracy::from_block}; }

void bounds(Call& op, const PreciseRun& /*precise*/) {
  for (Index i : range(op.output().count()))
    op.output().elements<double>()[i] = op.input("input_scale").number(i / block_size);
}

template <class In, class Out>
TypeRow row_for() {
  return row<In, Fp8UE8M0, Out>(loops, block_extensions<In>() | extensions_of(dtype_of<Out>));
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::cast,
      .versions = dropped_from_1_1,
      .inputs = {{"input_data", "in_t", rank_from(1)},
                 {"input_scale", "scale_t", rank_from(1), Role::scale}},
      .attributes = {"block_size"},
      .outputs = {{"output_data", "out_t", rank_from(1)}},
      .columns = {"in_t", "scale_t", "out_t"},
      .rows =
          {
              row_for<Fp4E2M1, Bf16>(),
              row_for<Fp6E2M3, Bf16>(),
              row_for<Fp6E3M2, Bf16>(),
              row_for<Fp8E4M3, Bf16>(),
              row_for<Fp8E5M2, Bf16>(),
              row_for<MxInt8, Bf16>(),
              row_for<Fp4E2M1, Fp32>(),
              row_for<Fp6E2M3, Fp32>(),
              row_for<Fp6E3M2, Fp32>(),
              row_for<Fp8E4M3, Fp32>(),
              row_for<Fp8E5M2, Fp32>(),
              row_for<MxInt8, Fp32>(),
          },
      .rules = {block_size_allowed, whole_blocks, one_scale_per_block},
      .check = check,
      .accuracy = accuracy,
      .bounds = bounds,
  };
}

}  // namespace tosaref::ops::CAST_FROM_BLOCK_SCALED
