#pragma once

#include "core/graph.h"
#include "schema/files.h"

namespace tosaref {

/// The type of a tensor that is read from this .npy file, after `skipped` leading axes. What is
/// dynamic comes from the file.
TensorType type_in_file(const Path& path, const Value& value, Index skipped = 0);

}  // namespace tosaref
