#pragma once

#include "reference_model/check/checked_graph.h"

namespace tosaref {

/// Applies the rules on which region runs which, and finds how deep they nest.
void check_calls(CheckedGraph& checked);

}  // namespace tosaref
