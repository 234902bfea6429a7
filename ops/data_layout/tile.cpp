// TILE: the input repeated `multiples` times along each axis.

#include "ops/common/movement.h"

namespace tosaref::ops::TILE {
namespace {

Shapes check(Check& op) {
  const Shape multiples = op.input("multiples").entries();
  if (!check_entry_count(op, "multiples", multiples)) return {};
  Shape shape = op.input("input1").shape();
  for (Index axis : range(shape.rank())) shape[axis] = saturating_mul(shape[axis], multiples[axis]);
  return {shape};
}

void loops(Call& op) {
  const Operand& input = op.input("input1");
  copy_each_element(op, [&](Shape& index) {
    for (Index axis : range(index.rank())) index[axis] %= input.shape()[axis];
    return element_at(input, index);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .inputs = {{"input1", "in_out_t", rank_from(1)},
                 constant_shape("multiples", Role::multiples)},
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
      .rules = {one_entry_per_axis},
      .check = check,
  };
}

}  // namespace tosaref::ops::TILE
