#pragma once

// Which element types of a .npy file a tensor accepts, and how.

#include "schema/tensor/npy.h"
#include "schema/tensor/npy_header.h"

namespace tosaref {

/// Arm's tools pack fp4 and fp6 into uint8. ml_dtypes gives each a byte of a void type.
bool is_packed(const NpyHeader& header, DType dtype);

void require_type(const NpyHeader& header, DType dtype, FloatWidth width);

/// For a file that has passed require_type(), and whose `data` has the tensor's size.
Tensor convert_elements(const NpyHeader& header, const Buffer& data, const TensorType& wanted);

}  // namespace tosaref
