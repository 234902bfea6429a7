#pragma once

#include <vector>

#include "kernels/products/weight_store.h"
#include "reference_model/check/checked_graph.h"
#include "reference_model/plan/plan.h"

namespace tosaref {

/// What a Model holds.
struct Program {
  /// Programs of one graph for other input shapes share their weights.
  Program(Graph graph, Options options,
          std::shared_ptr<kernels::WeightStore> weights = std::make_shared<kernels::WeightStore>());

  std::shared_ptr<kernels::WeightStore> weights;
  CheckedGraph checked;
  std::vector<Plan> plans;  ///< for each region; without steps while an input is dynamic
};

}  // namespace tosaref
