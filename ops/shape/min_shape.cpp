// MIN_SHAPE: the smaller of input1 and input2, entry by entry.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::MIN_SHAPE {
namespace {

void loops(Call& op) {
  elementwise(op, [](Index a, Index b) { return apply_min_s(a, b, NanMode::unset); });
}

}  // namespace

Operator define() { return entrywise_operator(Operation::minimum, {"input1", "input2"}, loops); }

}  // namespace tosaref::ops::MIN_SHAPE
