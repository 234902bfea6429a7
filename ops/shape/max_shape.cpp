// MAX_SHAPE: the larger of input1 and input2, entry by entry.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::MAX_SHAPE {
namespace {

void loops(Call& op) {
  elementwise(op, [](Index a, Index b) { return apply_max_s(a, b, NanMode::unset); });
}

}  // namespace

Operator define() { return entrywise_operator(Operation::maximum, {"input1", "input2"}, loops); }

}  // namespace tosaref::ops::MAX_SHAPE
