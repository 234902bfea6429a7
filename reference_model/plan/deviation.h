// Where a node does not run as its operator's loops say: on a datapath, or by a user's function.
#pragma once

#include "kernels/datapath.h"
#include "reference_model/options.h"

namespace tosaref {

struct Deviation {
  std::optional<kernels::SumRecipe> sums;
  SumPath::Flush flush;  ///< of an elementwise operator
  const Replacement* replacement = nullptr;
};

/// By NodeId, and null for the others. Empty if the options ask for none.
using Deviations = std::vector<std::unique_ptr<const Deviation>>;

Deviations plan_deviations(const Options& options, const Region& region);

}  // namespace tosaref
