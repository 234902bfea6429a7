#pragma once

#include "ops/type_row.h"
#include "reference_model/plan/deviation.h"

namespace tosaref {

/// Runs a node in place of its operator's `loops`, or around them. Returns how many of its integer
/// sums have wrapped or saturated.
Index run_deviating(const Deviation& deviation, Call& op, Loops loops);

}  // namespace tosaref
