// CONCAT_SHAPE: the entries of several shapes, one after another.

#include "ops/common/movement.h"
#include "ops/shape/entrywise.h"

namespace tosaref::ops::CONCAT_SHAPE {
namespace {

constexpr Rule list_not_empty{"list_not_empty", ERROR_IF{"length(input list) == 0"},
                              "at least one input"};
constexpr Rule inputs_have_entries{"inputs_have_entries", ERROR_IF{"length(input[i]) == 0"},
                                   "at least one entry in each input"};

Shapes check(Check& op) {
  if (op.inputs.empty()) op.fail(list_not_empty, "no inputs");
  Index length = 0;
  for (const Operand& input : op.inputs) {
    if (input.count() == 0) op.fail(inputs_have_entries, "[]").tensor = input.value().name;
    length += input.count();
  }
  check_length(op, length);
  return {{length}};
}

void loops(Call& op) {
  copy_each_element(op, [&](Shape& index) {
    auto input = op.inputs.begin();
    for (; index[0] >= input->count(); ++input) index[0] -= input->count();
    return element_at(*input, index);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::shape,
      .versions = since_1_1,
      .inputs = {{.name = "input",
                  .type = DType::Size,
                  .ranks = rank(1),
                  .is_list = true,
                  .is_constant = true}},
      .outputs = {{"output", DType::Size, rank(1)}},
      .rows = {row(loops, ext_shape)},
      .rules = {list_not_empty, inputs_have_entries, length_within_level},
      .check = check,
  };
}

}  // namespace tosaref::ops::CONCAT_SHAPE
