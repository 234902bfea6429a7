// MUL_SHAPE: input1 * input2, entry by entry.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::MUL_SHAPE {
namespace {

void loops(Call& op) {
  elementwise(op, [&](Index a, Index b) {
    return as_entry(op, Int128{a} * b, "multiply", "{} * {}", a, b);
  });
}

}  // namespace

Operator define() {
  return entrywise_operator(Operation::multiply, {"input1", "input2"}, loops,
                            {entries_within_level});
}

}  // namespace tosaref::ops::MUL_SHAPE
