#pragma once

// How a checked region is run: its steps, and where each value lives.

#include <memory>
#include <vector>

#include "kernels/kernel.h"
#include "reference_model/check/checked_graph.h"
#include "reference_model/plan/deviation.h"

namespace tosaref {

struct Step {
  /// In an order that can run. Only the last one's outputs are seen from outside the step.
  std::vector<NodeId> nodes;
  std::unique_ptr<const kernels::Kernel> kernel;
  /// The output is the first input under another name, so nothing is computed or copied.
  bool is_alias = false;
  /// It depends on constants alone, and its result is kept from the first run.
  bool runs_once = false;
  /// Its only node has a variable among its inputs or outputs.
  bool has_variables = false;
  /// Some output's place is known only in a run: it is a result's, or a variable's.
  bool has_moving_outputs = false;
};

struct Place {
  enum Kind : std::uint8_t {
    elsewhere,  ///< an input, a constant, a variable, an alias, or inside a step
    arena,      ///< at offset `at` of the region's arena
    result,     ///< in the memory that the caller gives for result number `at`
    variable,   ///< in the memory of the variable with ValueId `at`
  };
  Kind kind = elsewhere;
  Index at = 0;
};

struct Plan {
  [[nodiscard]] const Deviation* deviation_of(NodeId id) const {
    return deviations.empty() ? nullptr : deviations[id].get();
  }

  std::vector<ValueId> results;
  /// For each value: whether a run needs its address. A packed constant is expanded only then.
  std::vector<bool> is_read;
  Deviations deviations;
  std::vector<Step> steps;
  /// Engine::check also tries the kernel of each single node inside a fused step.
  std::vector<std::unique_ptr<const kernels::Kernel>> node_kernels;
  std::vector<Place> places;  ///< for each value
  Index arena_bytes = 0;
  /// For each result: whether it can have the memory of the input of its number.
  std::vector<bool> can_stay;
};

/// Fills in the steps and kernels, given the results. In steps.cpp.
void plan_steps(const CheckedGraph& checked, const Region& region,
                kernels::WeightStore& weight_store, Plan& plan);

/// Fills in the places, given the steps. In memory_plan.cpp.
void plan_memory(const CheckedGraph& checked, const Region& region, Plan& plan);

}  // namespace tosaref
