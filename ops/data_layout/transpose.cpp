// TRANSPOSE: the axes reordered: axis i of the output is axis perms[i] of the input.

#include "ops/common/movement.h"

namespace tosaref::ops::TRANSPOSE {
namespace {

constexpr Rule perms_in_range{"perms_in_range",
                              ERROR_IF{"perms[i] < 0 || perms[i] >= rank(shape1)"},
                              "entries from 0 to the input's rank - 1"};
constexpr Rule perms_distinct{"perms_distinct", ERROR_IF{"perms[i] == perms[j] && i != j"},
                              "each axis once"};

constexpr Rule blocks_stay_last{
    "blocks_stay_last", ERROR_IF{"is_block_scale<in_out_t>() && perms[-1] != rank(shape1) - 1"},
    "in a block-scaled tensor, a last axis that stays the last"};

Shapes check(Check& op) {
  const Shape& input = op.input("input1").shape();
  const Shape& perms = op.attributes.perms;
  if (!check_entry_count(op, "perms", perms)) return {};
  Shape shape;
  std::vector<bool> is_used(input.size());
  for (Index axis : perms) {
    if (axis < 0 || axis >= input.rank()) {
      op.fail(perms_in_range, "perms {} has {}", perms, axis);
    } else if (is_used[axis]) {
      op.fail(perms_distinct, "perms {} repeats {}", perms, axis);
    } else {
      is_used[axis] = true;
      shape.push_back(input[axis]);
    }
  }
  if (is_block_scaled(op.output().dtype()) && perms.back() != input.rank() - 1)
    op.fail(blocks_stay_last, "perms {}", perms);
  return {shape};
}

void loops(Call& op) {
  const Operand& input = op.input("input1");
  const Shape& perms = op.attributes.perms;
  Shape source(perms.size());
  copy_each_element(op, [&](const Shape& index) {
    for (Index axis : range(index.rank())) source[perms[axis]] = index[axis];
    return element_at(input, source);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .inputs = {{"input1", "in_out_t", rank_from(1)}},
      .attributes = {"perms"},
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
      .rules = {one_entry_per_axis, perms_in_range, perms_distinct, blocks_stay_last},
      .check = check,
  };
}

}  // namespace tosaref::ops::TRANSPOSE
