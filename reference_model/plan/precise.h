#pragma once

// Precise mode runs a graph whose floats have all become fp64.

#include "core/graph.h"

namespace tosaref {

/// The same values, exactly. A tensor that is not of a narrower float type is returned as it is.
Tensor widen_to_fp64(const Tensor& tensor);

/// Widens each float value with its data. The graph must have passed its check.
void widen_to_fp64(Region& region, const std::vector<bool>& is_used);

}  // namespace tosaref
