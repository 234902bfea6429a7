#pragma once

#include "reference_model/check/checked_graph.h"

namespace tosaref {

/// Applies the rules on the declarations of variables, and adds what they need of a device.
void check_variables(CheckedGraph& checked);

}  // namespace tosaref
