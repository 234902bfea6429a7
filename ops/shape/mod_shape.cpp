// MOD_SHAPE: the remainder of input1 / input2, entry by entry.

#include "ops/shape/entrywise.h"

namespace tosaref {
namespace {

void loops(Call& op) {
  elementwise(op, [](Index a, Index b) {
    require_divisible(a, b);
    return noted(a % b, "divide", "{} % {}", a, b);
  });
}

}  // namespace

template <>
Operator define<Op::MOD_SHAPE>() {
  return entrywise_operator(Operation::divide, {"input1", "input2"}, loops,
                            {dividend_not_negative, divisor_positive});
}

}  // namespace tosaref
