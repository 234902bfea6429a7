#pragma once

#include <vector>

#include "reference_model/check/checked_graph.h"
#include "reference_model/plan/plan.h"

namespace tosaref {

/// What a Model holds.
struct Program {
  Program(Graph graph, Options options);

  CheckedGraph checked;
  std::vector<Plan> plans;  ///< for each region; without steps while an input is dynamic
};

}  // namespace tosaref
