#pragma once

#include "reference_model/check/checked_graph.h"

namespace tosaref {

/// Applies the rules to each value and each node of a region and of those that it runs, unless that
/// has been done. On the way it resolves dynamic shapes, and works out the results of shape
/// operators.
void check_region(CheckedGraph& checked, Region& region);

}  // namespace tosaref
