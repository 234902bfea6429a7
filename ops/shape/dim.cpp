// DIM: the size of one axis of a tensor, as a shape of one entry.

#include "ops/common/axis.h"

namespace tosaref::ops::DIM {
namespace {

Shapes check(Check& op) {
  check_axis(op);
  return {{1}};
}

/// It reads no element, so the check can run it.
void loops(Call& op) {
  *op.output().elements<Index>() = op.input("input1").shape()[op.attributes.axis];
}

Rows block_scaled_rows() {
  Rows rows = every_row(loops, {block_scaled_types});
  for (TypeRow& each : rows) each.needs = each.needs | ext_shape;
  return rows;
}

}  // namespace

Operator define() {
  return {
      .family = Family::shape,
      .operation = Operation::measure,
      .versions = since_1_1,
      .inputs = {{"input1", "in_t", rank_from(1)}},
      .attributes = {"axis"},
      .outputs = {{"output", DType::Size, rank(1)}},
      .columns = {"in_t"},
      .rows =
          Rows{
              row<Bool>(loops, ext_shape),
              row<Int8>(loops, ext_shape | pro_int),
              row<Int16>(loops, ext_shape | pro_int),
              row<Int32>(loops, ext_shape | pro_int),
              row<Int64>(loops, ext_shape | ext_int64),
              row<Fp4E2M1>(loops, ext_shape | ext_mx_fp4e2m1),
              row<Fp6E2M3>(loops, ext_shape | ext_mx_fp6e2m3),
              row<Fp6E3M2>(loops, ext_shape | ext_mx_fp6e3m2),
              row<Fp8E4M3>(loops, ext_shape | ext_fp8e4m3),
              row<Fp8E5M2>(loops, ext_shape | ext_fp8e5m2),
              row<Fp8UE8M0>(loops, ext_shape | ext_mx_common),
              row<MxInt8>(loops, ext_shape | ext_mx_int8),
              row<Fp16>(loops, ext_shape | pro_fp),
              row<Bf16>(loops, ext_shape | ext_bf16),
              row<Fp32>(loops, ext_shape | pro_fp),
          } +
          block_scaled_rows(),
      .rules = {axis_in_range},
      .check = check,
  };
}

}  // namespace tosaref::ops::DIM
