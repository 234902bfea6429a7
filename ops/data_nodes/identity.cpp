// IDENTITY: a copy of the input.
//
// Arm's MLIR translator also writes variable reads and writes as IDENTITY, and keeps their
// attribute table.

#include "ops/common/elementwise.h"
#include "ops/variable/access.h"

namespace tosaref::ops::IDENTITY {
namespace {

void loops(Call& op) {
  if (op.node.attribute_table == Op::VARIABLE_READ) require_readable(op, op.input("input1"));
  if (op.node.attribute_table == Op::VARIABLE_WRITE) require_writable(op, op.output());
  op.output().assign(op.input("input1"));
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .operation = Operation::copy,
      .inputs = {{"input1", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          Rows{
              row<Bool>(loops, any_profile),
              row<Int4>(loops, ext_int4),
              row<Int8>(loops, any_profile),
              row<Int16>(loops, any_profile),
              row<Int32>(loops, any_profile),
              row<Int48>(loops, ext_int16),
              row<Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              row<Int64>(loops, ext_int64),
          } +
          every_row(loops, {block_scaled_types}),
      .rules = {variable_declared, variable_written},
      .check = same_shape,
  };
}

}  // namespace tosaref::ops::IDENTITY
