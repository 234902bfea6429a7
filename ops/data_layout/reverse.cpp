// REVERSE: the input with one axis running backwards.

#include "ops/common/axis.h"
#include "ops/common/movement.h"

namespace tosaref::ops::REVERSE {
namespace {

Shapes check(Check& op) {
  check_axis(op);
  return {op.input("input1").shape()};
}

void loops(Call& op) {
  const Operand& input = op.input("input1");
  const Index axis = op.attributes.axis;
  copy_each_element(op, [&](Shape& index) {
    index[axis] = input.shape()[axis] - 1 - index[axis];
    return element_at(input, index);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .inputs = {{"input1", "in_out_t", rank_from(1)}},
      .attributes = {"axis"},
      .outputs = {{"output", "in_out_t", rank_from(1)}},
      .columns = {"in_out_t"},
      .rows =
          Rows{
              row<Bool>(loops, any_profile),
              row<Int8>(loops, pro_int),
              row<Int16>(loops, pro_int),
              row<Int32>(loops, pro_int),
              row<Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              row<Int64>(loops, ext_int64),
          } +
          every_row(loops, {block_scaled_types}),
      .rules = {axis_in_range},
      .check = check,
  };
}

}  // namespace tosaref::ops::REVERSE
