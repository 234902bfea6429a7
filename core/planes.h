#pragma once

// In memory, each element of a block-scaled tensor holds its value and then its block's scale, so
// whatever moves elements moves both. Files keep the two apart, with one scale for each block.

#include "core/tensor.h"

namespace tosaref {

struct Planes {
  Tensor values;
  Tensor scales;
};

/// Of a block-scaled tensor.
TensorType value_plane(const TensorType& type);
TensorType scale_plane(const TensorType& type);

Planes split_planes(const Tensor& tensor);
Tensor join_planes(const Planes& planes);

}  // namespace tosaref
