#pragma once

// Tensors in numpy's .npy format. docs/formats.md lists what is accepted.

#include <string_view>

#include "core/tensor.h"
#include "schema/files.h"

namespace tosaref {

/// Reads a tensor of the given type. Another type, byte order, memory order or shape in the file is
/// converted where that loses nothing and guesses nothing, and refused otherwise.
Tensor read_npy(const Path& path, const TensorType& wanted);

/// The same, from a file's contents.
Tensor parse_npy(const Buffer& contents, const TensorType& wanted);

void add_npy(OutputFiles& files, const Path& path, const Tensor& tensor);

}  // namespace tosaref
