// CONST_SHAPE: a shape_t whose entries the file holds.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::CONST_SHAPE {
namespace {

Shapes check(Check& op) {
  if (!op.output().is_known()) return {};
  const Shape entries = op.output().entries();
  const Index most = op.level.max_size();
  if (std::any_of(entries.begin(), entries.end(),
                  [&](Index entry) { return entry > most || entry < -most - 1; })) {
    op.fail(entries_within_level, "{}, and level {} allows up to {}", entries, op.level.name, most);
  }
  return {};
}

/// The elements are used where they lie in the file, so there is nothing to compute.
void loops(Call& /*op*/) {}

}  // namespace

Operator define() {
  return {
      .family = Family::constant,
      .outputs = {{"output", DType::Size, rank(1)}},
      .rows = {row(loops, any_profile)},
      .rules = {entries_within_level},
      .check = check,
  };
}

}  // namespace tosaref::ops::CONST_SHAPE
