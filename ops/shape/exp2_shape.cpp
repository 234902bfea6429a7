// EXP2_SHAPE: 2 to the power of each entry.

#include "ops/shape/entrywise.h"

namespace tosaref::ops::EXP2_SHAPE {
namespace {

constexpr Rule exponent_in_range{"exponent_in_range",
                                 REQUIRE{"0 <= input[i] && input[i] < MAX_LOG2_SIZE"},
                                 "an exponent from 0 to MAX_LOG2_SIZE - 1"};

void loops(Call& op) {
  elementwise(op, [&](Index exponent) {
    const Level& level = op.context.environment().level();
    if (exponent < 0 || exponent >= level.max_log2_size) {
      fail(exponent_in_range, "{}, and level {} allows up to {}", exponent, level.name,
           level.max_log2_size - 1);
    }
    return shift_left(1, static_cast<int>(exponent));
  });
}

}  // namespace

Operator define() {
  return entrywise_operator(Operation::power, {"input"}, loops, {exponent_in_range});
}

}  // namespace tosaref::ops::EXP2_SHAPE
