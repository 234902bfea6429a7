// Which nodes a user's functions stand in for.
#pragma once

#include "reference_model/check/checked_graph.h"

namespace tosaref {

/// Null if there is none. One for the node's result comes before one for its operator.
const Replacement* replacement_for(const Options& options, const Region& region, const Node& node);

/// Throws a Failure for a replacement that no node of the graph has.
void require_replacements_used(const CheckedGraph& checked);

}  // namespace tosaref
