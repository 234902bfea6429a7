// ROW_GATHER_BLOCK_SCALED (deprecated): a ROW_GATHER of values and, if there are any, their scales.

#include "ops/common/blocks.h"
#include "ops/scatter_gather/indices.h"
#include "ops/scatter_gather/row_gather.h"

namespace tosaref::ops::ROW_GATHER_BLOCK_SCALED {
namespace {

Shapes check(Check& op) {
  const Shapes gathered = gathered_shape(op);
  return gathered.empty() ? gathered : moved_with_scales(op, "values", "scales", gathered.front());
}

/// `wide` is what the indices need.
template <class Indices>
Rows rows_for(Features wide) {
  const auto scaled = [&]<class Value>(Value) {
    return row<Indices, Value, Fp8UE8M0>(gather_rows, wide | block_extensions<Value>());
  };
  return {
      row<Indices, Bool>(gather_rows, wide | any_profile),
      row<Indices, Int8>(gather_rows, wide | any_profile),
      row<Indices, Int16>(gather_rows, wide | any_profile),
      row<Indices, Int32>(gather_rows, wide | any_profile),
      row<Indices, Fp8E4M3>(gather_rows, wide | ext_fp8e4m3),
      row<Indices, Fp8E5M2>(gather_rows, wide | ext_fp8e5m2),
      row<Indices, Fp16>(gather_rows, wide | pro_fp),
      row<Indices, Bf16>(gather_rows, wide | ext_bf16),
      row<Indices, Fp32>(gather_rows, wide | pro_fp),
      scaled(Fp4E2M1{}),
      scaled(Fp6E2M3{}),
      scaled(Fp6E3M2{}),
      scaled(Fp8E4M3{}),
      scaled(Fp8E5M2{}),
      scaled(MxInt8{}),
  };
}

}  // namespace

Operator define() {
  return {
      .family = Family::indexed,
      .versions = dropped_from_1_1,
      .inputs = {{"values", "in_out_t", rank(3)},
                 optional_scales("scales", rank(3)),
                 indices_argument(Role::index),
                 constant_scalar("row_count", DType::Int32, Role::row_count)},
      .attributes = {"block_size"},
      .outputs = {{"output", "in_out_t", rank(3)}, optional_scales("output_scales", rank(3))},
      .columns = {"index_t", "in_out_t", "scale_t"},
      .rows = rows_for<Int32>({}) + rows_for<Int64>(ext_int64) +
              Rows{row<Int64, Int64>(gather_rows, ext_int64)},
      .rules = {batches_match, row_count_positive, rows_in_range, block_size_allowed, whole_blocks,
                one_scale_per_block, scales_on_both_sides},
      .check = check,
  };
}

}  // namespace tosaref::ops::ROW_GATHER_BLOCK_SCALED
