// PAD: the input inside a border of pad_const. `padding` has a pair, before and after, for each
// axis.

#include "ops/common/movement.h"

namespace tosaref::ops::PAD {
namespace {

constexpr Rule padding_not_negative{"padding_not_negative", ERROR_IF{"padding[i] < 0"},
                                    "padding of 0 or more; SLICE crops"};

Shapes check(Check& op) {
  const Shape padding = op.input("padding").entries();
  if (!check_entry_count(op, "padding", padding, 2)) return {};
  if (*std::min_element(padding.begin(), padding.end()) < 0) {
    op.fail(padding_not_negative, "padding {}", padding);
  }
  Shape shape = op.input("input1").shape();
  for (Index axis : range(shape.rank())) {
    shape[axis] =
        saturating_add(saturating_add(padding[2 * axis], shape[axis]), padding[2 * axis + 1]);
  }
  return {shape};
}

void loops(Call& op) {
  const Operand& input = op.input("input1");
  const Operand& pad_const = op.input("pad_const");
  const Shape padding = op.input("padding").entries();
  copy_each_element(op, [&](Shape& index) {
    for (Index axis : range(index.rank())) {
      index[axis] -= padding[2 * axis];
      if (index[axis] < 0 || index[axis] >= input.shape()[axis]) return pad_const.bytes();
    }
    return element_at(input, index);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .inputs = {{"input1", "in_out_t", rank_from(1)},
                 constant_shape("padding", Role::padding),
                 constant_scalar("pad_const", "in_out_t", Role::pad_value)},
      .outputs = {{"output", "in_out_t", rank_from(1)}},
      .columns = {"in_out_t"},
      .rows =
          {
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
          },
      .rules = {one_entry_per_axis, padding_not_negative},
      .check = check,
  };
}

}  // namespace tosaref::ops::PAD
