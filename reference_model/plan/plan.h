#pragma once

// How a checked region is run: its steps, and where each value lives.

#include <memory>
#include <vector>

#include "kernels/kernel.h"
#include "reference_model/check/checked_graph.h"

namespace tosaref {

struct Step {
  /// In an order that can run. Only the last one's outputs are seen from outside the step.
  std::vector<NodeId> nodes;
  std::unique_ptr<const kernels::Kernel> kernel;
  /// The output is the first input under another name, so nothing is computed or copied.
  bool is_alias = false;
  /// It depends on constants alone, and its result is kept from the first run.
  bool runs_once = false;
};

struct Place {
  enum Kind : std::uint8_t {
    elsewhere,  ///< an input, a constant, a variable, an alias, or inside a step
    arena,      ///< at offset `at` of the region's arena
    result,     ///< in the memory that the caller gives for result number `at`
  };
  Kind kind = elsewhere;
  Index at = 0;
};

struct Plan {
  std::vector<ValueId> results;
  /// For each value: whether a run reads it. A packed constant is expanded only then.
  std::vector<bool> is_read;
  std::vector<Step> steps;
  /// Engine::check also tries the kernel of each single node inside a fused step.
  std::vector<std::unique_ptr<const kernels::Kernel>> node_kernels;
  std::vector<Place> places;  ///< for each value
  Index arena_bytes = 0;
};

/// Fills in the steps and kernels, given the results. In steps.cpp.
void plan_steps(const CheckedGraph& checked, const Region& region, Plan& plan);

/// Fills in the places, given the steps. In memory_plan.cpp.
void plan_memory(const Region& region, const Dataflow& flow, Plan& plan);

}  // namespace tosaref
