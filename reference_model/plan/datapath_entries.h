// Which entry of a datapath, if any, describes a node.
#pragma once

#include "ops/call.h"
#include "quant/datapath_sum.h"
#include "reference_model/options.h"

namespace tosaref {

SumTypes sum_types_of(const Arguments& op);

/// Null if there is none.
const SumPath* sum_path_for(const Datapath& datapath, const Arguments& op);
SumPath::Flush flush_for(const Datapath& datapath, const Arguments& op);

/// Whether the options' datapath has an entry for the node's sums.
bool is_on_datapath(const Options& options, const Region& region, const Node& node);

/// The graph must be valid.
bool describes_any_node(const Datapath& datapath, const Graph& graph);
std::vector<Diagnostic> datapath_warnings(const Options& options, const Graph& graph);

/// Throws a Failure for an entry that could have no effect.
void require_entries_possible(const Datapath& datapath);

}  // namespace tosaref
