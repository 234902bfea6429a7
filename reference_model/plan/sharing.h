#pragma once

// Spares the copies of state: where it is safe, a value shares the memory of a variable, or of what
// a loop carries.

#include "reference_model/plan/plan.h"

namespace tosaref {

struct Lifetimes {
  Lifetimes(const Region& region, const Plan& plan);

  std::vector<ValueId> owner;  ///< the value that each one only renames, or else itself
  /// The last step that needs each owner. For a result, one past the last step.
  std::vector<Index> last_use;
};

/// For a variable's value that is dead before the variable changes, and for an update of some of
/// its elements that is then written back.
void place_in_variables(const Region& region, const Lifetimes& lifetimes, Plan& plan);

/// Fills in Plan::can_stay, once the results have their places.
void find_results_that_can_stay(const Region& region, const Lifetimes& lifetimes, Plan& plan);

}  // namespace tosaref
