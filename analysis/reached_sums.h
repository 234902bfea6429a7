#pragma once

#include "analysis/interval.h"
#include "ops/call.h"
#include "reference_model/run/observer.h"

namespace tosaref {

/// The least and the most that a node's accumulator holds in one run, as it follows the
/// specification's order and then adds the bias.
struct ReachedSums {
  Interval range{0, 0};
  Index lowest_element = 0;
  Index highest_element = 0;
};

/// For a node that sums integers, and whose inputs are known.
ReachedSums reached_sums(const Arguments& op, const Watchdog& watchdog = {});

}  // namespace tosaref
