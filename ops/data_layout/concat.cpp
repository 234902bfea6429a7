// CONCAT: the inputs joined along one axis.

#include "ops/common/axis.h"
#include "ops/common/movement.h"

namespace tosaref::ops::CONCAT {
namespace {

constexpr Rule list_not_empty{"list_not_empty", ERROR_IF{"length(input list) == 0"},
                              "at least one input"};
constexpr Rule shapes_match{
    "shapes_match", ERROR_IF{"the ranks differ, or the sizes on another axis"},
    "inputs of one rank, with equal sizes on every axis but the joined one"};

Shapes check(Check& op) {
  if (op.inputs.empty()) op.fail(list_not_empty, "no inputs");
  if (op.has_error() || !check_axis(op)) return {};
  const Index axis = op.attributes.axis;
  const Shape& first = op.inputs.front().shape();
  Shape result = first;
  for (const Operand& input : op.inputs.subspan(1)) {
    Shape others = input.shape();
    if (others.rank() == first.rank()) result[axis] += std::exchange(others[axis], first[axis]);
    if (others != first) {
      op.fail(shapes_match, "shapes {} and {}, joined on axis {}", first, input.shape(), axis)
          .tensor = input.value().name;
    }
  }
  return {result};
}

void loops(Call& op) {
  const Index axis = op.attributes.axis;
  copy_each_element(op, [&](Shape& index) {
    auto input = op.inputs.begin();
    for (; index[axis] >= input->shape()[axis]; ++input) index[axis] -= input->shape()[axis];
    return element_at(*input, index);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::movement,
      .inputs = {tensor_list("input1", "in_out_t", rank_from(1))},
      .attributes = {"axis"},
      .outputs = {{"output", "in_out_t", rank_from(1)}},
      .columns = {"in_out_t"},
      .rows =
          Rows{
              row<Bool>(loops, any_profile),
              row<Int8>(loops, pro_int),
              row<Int16>(loops, ext_int16),
              row<Int32>(loops, pro_int),
              row<Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              row<Int64>(loops, ext_int64),
          } +
          every_row(loops, {block_scaled_types}),
      .rules = {list_not_empty, axis_in_range, shapes_match},
      .check = check,
  };
}

}  // namespace tosaref::ops::CONCAT
