#pragma once

#include "core/tensor.h"

namespace tosaref {

/// Our own limits, as opposed to a level's. They turn an absurd file into a quick refusal.
struct Limits {
  /// Whether a tensor of the type is within tensor_bytes. Its shape may be any, even a negative
  /// one.
  [[nodiscard]] bool allows(const TensorType& type) const {
    const std::optional<Index> count = type.shape.checked_count();
    return count && *count <= tensor_bytes / element_size(type.dtype);
  }

  Index tensor_bytes = Index{8} << 30;
  /// For all the tensors that are alive at once. Constants count only if they must be expanded.
  Index memory_bytes = Index{16} << 30;
  /// For control flow, and for the JSON of a descriptor.
  Index nesting = 256;
  /// For each run of a WHILE_LOOP; 0 means no limit.
  Index iterations = 0;
};

}  // namespace tosaref
