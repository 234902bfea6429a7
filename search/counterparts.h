// Pairs the tensors of two graphs that should mean the same, though a pass has renumbered them.
#pragma once

#include "verif/trial.h"

namespace tosaref {

struct Counterparts {
  const Value* in_first;
  const Value* in_second;
  const Node* node;  ///< of the second graph
  Tensor first;
  Tensor second;
};

/// The pairs in the main regions that differ in some bit, in the order in which the second graph
/// runs. The graphs have the same inputs, and no dynamic shapes. The result points into them.
std::vector<Counterparts> differing_counterparts(const Trial& first, const Trial& second);

}  // namespace tosaref
