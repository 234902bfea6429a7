// SLICE: the block of the input that begins at `start` and has the shape `size`.

#include "ops/common/movement.h"

namespace tosaref::ops::SLICE {
namespace {

constexpr Rule start_not_negative{"start_not_negative", ERROR_IF{"start[i] < 0"},
                                  "a start of 0 or more; it does not count from the end"};
constexpr Rule size_positive{"size_positive", ERROR_IF{"size[i] <= 0"}, "a size of at least 1"};
constexpr Rule end_within_input{"end_within_input", ERROR_IF{"start[i] + size[i] > shape1[i]"},
                                "start + size is at most the input's size"};

constexpr Rule start_on_block{
    "start_on_block", ERROR_IF{"is_block_scale<in_out_t>() && start[-1] % 32 != 0"},
    "in a block-scaled tensor, a start on the last axis that is a multiple of 32"};

Shapes check(Check& op) {
  const Shape& input = op.input("input1").shape();
  const Shape start = op.input("start").entries();
  const Shape size = op.input("size").entries();
  if (!check_entry_count(op, "start", start) || !check_entry_count(op, "size", size)) return {};
  for (Index axis : range(input.rank())) {
    if (start[axis] < 0) op.fail(start_not_negative, "start {} on axis {}", start[axis], axis);
    if (size[axis] < 1) op.fail(size_positive, "size {} on axis {}", size[axis], axis);
    if (saturating_add(start[axis], size[axis]) > input[axis]) {
      op.fail(end_within_input, "start {} and size {} on axis {} of {}", start[axis], size[axis],
              axis, input);
    }
  }
  if (is_block_scaled(op.output().dtype()) && start.back() % block_size != 0)
    op.fail(start_on_block, "start {}", start);
  return {size};
}

void loops(Call& op) {
  const Operand& input = op.input("input1");
  const Shape start = op.input("start").entries();
  copy_each_element(op, [&](Shape& index) {
    for (Index axis : range(index.rank())) index[axis] += start[axis];
    return element_at(input, index);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .inputs = {{"input1", "in_out_t", rank_from(1)},
                 constant_shape("start", Role::start),
                 constant_shape("size", Role::size)},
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
      .rules = {one_entry_per_axis, start_not_negative, size_positive, end_within_input,
                start_on_block},
      .check = check,
  };
}

}  // namespace tosaref::ops::SLICE
