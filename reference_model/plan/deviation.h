// Where a node does not run as its operator's loops say: on a datapath, or by a user's function.
#pragma once

#include "kernels/datapath.h"
#include "ops/call.h"
#include "reference_model/check/checked_graph.h"

namespace tosaref {

struct Deviation {
  std::optional<kernels::SumRecipe> sums;
  SumPath::Flush flush;  ///< of an elementwise operator
  const Replacement* replacement = nullptr;
};

/// By NodeId, and null for the others. Empty if the options ask for none.
using Deviations = std::vector<std::unique_ptr<const Deviation>>;

Deviations plan_deviations(const CheckedGraph& checked, const Region& region);

/// Throws a Failure for a replacement that no node of the graph has.
void require_replacements_used(const CheckedGraph& checked);

SumTypes sum_types_of(const Arguments& op);

/// Whether the options' datapath has an entry for the node's sums.
bool is_on_datapath(const Options& options, const Region& region, const Node& node);

/// The graph must be valid.
bool describes_any_node(const Datapath& datapath, const Graph& graph);
std::vector<Diagnostic> datapath_warnings(const Options& options, const Graph& graph);

/// Throws a Failure for an elementwise entry that could have no effect.
void require_flushes_possible(const Datapath& datapath);

}  // namespace tosaref
