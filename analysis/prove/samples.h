// What a data set adds to a proof.
#pragma once

#include "analysis/prove/prove.h"
#include "analysis/stats/stats.h"

namespace tosaref {

struct SampleFindings {
  /// The widths that the sums reach. Empty without a data set, and if a sample is unpredictable.
  std::optional<Stats> stats;
  std::optional<SampleFailure> unpredictable;
};

/// The model must have Options::single_step. A sample that breaks a rule, or the limit on the
/// accumulators, becomes the search's first suspect.
SampleFindings examine_samples(const Model& model, Batch batch, ProofOptions& options);

}  // namespace tosaref
