// LOG2_FLOOR_SHAPE: the logarithm to base 2 of each entry, rounded down.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::LOG2_FLOOR_SHAPE {
namespace {

void loops(Call& op) {
  elementwise(op, [](Index entry) {
    require_logarithm(entry);
    return bit_length(entry) - 1;
  });
}

}  // namespace

Operator define() {
  return entrywise_operator(Operation::logarithm, {"input"}, loops, {logarithm_exists});
}

}  // namespace tosaref::ops::LOG2_FLOOR_SHAPE
