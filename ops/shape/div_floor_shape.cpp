// DIV_FLOOR_SHAPE: input1 / input2, entry by entry, rounded down.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::DIV_FLOOR_SHAPE {
namespace {

void loops(Call& op) {
  elementwise(op, [](Index a, Index b) {
    require_legal_division(a, b);
    return divide(a, b);
  });
}

}  // namespace

Operator define() {
  return entrywise_operator(Operation::divide, {"input1", "input2"}, loops,
                            {dividend_not_negative, divisor_positive});
}

}  // namespace tosaref::ops::DIV_FLOOR_SHAPE
