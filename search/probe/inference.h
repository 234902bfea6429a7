// From experiments to a SumPath that gives their results.
#pragma once

#include "search/probe/designs.h"

namespace tosaref {

struct Evidence {
  Specimen specimen;
  Design design;
  std::vector<Experiment> experiments;
};

/// Whether the path gives every result.
bool explains(const SumPath& path, const std::vector<Evidence>& evidence);

/// The first path that does, with the usual choices tried first. It settles one design's share of
/// the path after another, and goes back where a later design has no answer.
std::optional<SumPath> infer_path(const std::vector<Evidence>& evidence,
                                  std::optional<int> accumulator_exponent,
                                  const Watchdog& watchdog);

}  // namespace tosaref
