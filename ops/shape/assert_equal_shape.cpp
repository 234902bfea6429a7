// ASSERT_EQUAL_SHAPE: an error unless two shapes are equal. With allow_broadcast, an entry of 1
// agrees with any other.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::ASSERT_EQUAL_SHAPE {
namespace {

constexpr Rule entries_agree{
    "entries_agree", ERROR_IF{"input1[i] != input2[i], unless allow_broadcast and either is 1"},
    "equal entries; with allow_broadcast, either may also be 1"};

Shapes check(Check& op) {
  same_length(op);
  if (op.has_error()) return {};
  const Shape first = op.input("input1").entries();
  const Shape second = op.input("input2").entries();
  const auto agree = [&](Index a, Index b) {
    return a == b || (op.attributes.allow_broadcast && (a == 1 || b == 1));
  };
  if (!std::ranges::equal(first, second, agree)) op.fail(entries_agree, "{} and {}", first, second);
  return {};
}

/// The check is all that there is to it.
void loops(Call& /*op*/) {}

}  // namespace

Operator define() {
  return {
      .family = Family::shape,
      .operation = Operation::test_equality,
      .versions = since_1_1,
      .inputs = {constant_shape("input1"), constant_shape("input2")},
      .attributes = {"allow_broadcast"},
      .rows = {row(loops, ext_shape)},
      .rules = {length_within_level, lengths_equal, entries_agree},
      .check = check,
  };
}

}  // namespace tosaref::ops::ASSERT_EQUAL_SHAPE
