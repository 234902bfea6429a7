#pragma once

#include "core/tensor.h"
#include "schema/files.h"

namespace tosaref {

/// Reads the JSON form that Arm's suites keep tensors in: numpy's name for the type under "type",
/// and nested lists under "data". An unsigned type of the tensor's width holds bit patterns.
Tensor read_json_tensor(const Path& path, const TensorType& wanted);

}  // namespace tosaref
