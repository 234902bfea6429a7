// SLICE_SHAPE: `size` entries of a shape, from entry `start` on.

#include "ops/common/movement.h"
#include "ops/shape/entrywise.h"

namespace tosaref::ops::SLICE_SHAPE {
namespace {

constexpr Rule start_not_negative{"start_not_negative", ERROR_IF{"start < 0"},
                                  "a start of 0 or more; it does not count from the end"};
constexpr Rule size_positive{"size_positive", ERROR_IF{"size <= 0"}, "a size of at least 1"};
constexpr Rule end_within_input{"end_within_input", ERROR_IF{"start + size > length(input)"},
                                "start + size is at most the input's length"};

Shapes check(Check& op) {
  const Index length = op.input("input").count();
  check_length(op, length);
  if (!op.input("start").is_known() || !op.input("size").is_known()) return {};
  const Index start = op.input("start").integer();
  const Index size = op.input("size").integer();
  if (start < 0) op.fail(start_not_negative, "start {}", start);
  if (size < 1) op.fail(size_positive, "size {}", size);
  if (start + size > length)
    op.fail(end_within_input, "start {} and size {} in {}", start, size,
            op.input("input").entries());
  return {{size}};
}

void loops(Call& op) {
  const Index start = op.input("start").integer();
  copy_each_element(
      op, [&](const Shape& index) { return element_at(op.input("input"), {start + index[0]}); });
}

}  // namespace

Operator define() {
  return {
      .family = Family::shape,
      .versions = since_1_1,
      .inputs = {constant_shape("input"), constant_scalar("start", DType::Int32, Role::start),
                 constant_scalar("size", DType::Int32, Role::size)},
      .outputs = {{"output", DType::Size, rank(1)}},
      .rows = {row(loops, ext_shape)},
      .rules = {start_not_negative, size_positive, end_within_input, length_within_level},
      .check = check,
  };
}

}  // namespace tosaref::ops::SLICE_SHAPE
