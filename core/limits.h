#pragma once

#include "core/shape.h"

namespace tosaref {

/// Our own limits, as opposed to a level's. They turn an absurd file into a quick refusal.
struct Limits {
  Index tensor_bytes = Index{8} << 30;
  /// For all the tensors that are alive at once. Constants count only if they must be expanded.
  Index memory_bytes = Index{16} << 30;
  /// For control flow, and for the JSON of a descriptor.
  Index nesting = 256;
  /// For each run of a WHILE_LOOP; 0 means no limit.
  Index iterations = 0;
};

}  // namespace tosaref
