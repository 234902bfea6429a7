// Resolving dynamic shapes. Most operators derive their outputs' shapes in their own check; this is
// the rest.
#pragma once

#include <functional>

#include "reference_model/check/checked_graph.h"

namespace tosaref {

bool any_dynamic(const Region& region, const std::vector<ValueId>& ids);

/// Control flow and variable reads only compare their outputs with something. This gives the
/// outputs its shape, and the subgraphs those of their arguments before `check_subgraph` sees them,
/// if that is set. Returns false if some shape is still dynamic, so that the node's rules cannot be
/// applied yet.
bool pass_shapes_through(CheckedGraph& checked, Region& region, const Node& node,
                         const std::function<void(Region&)>& check_subgraph);

/// Null if all shapes are resolved. In a valid graph, only a dynamic input keeps any from that.
const Value* first_dynamic_value(const CheckedGraph& checked);

/// Reports a shape that stays dynamic though the inputs' shapes are known.
void check_shapes_resolved(CheckedGraph& checked);

}  // namespace tosaref
