#pragma once

// Graph files pack int4 two to a byte and int48 in six bytes. A Tensor gives each element a whole
// C++ type.

#include "core/tensor.h"

namespace tosaref {

/// Every whole element in `packed`, laid out as in a Tensor. Where the layouts agree, the result
/// shares the bytes.
Buffer unpack(DType dtype, const Buffer& packed);

Buffer pack(DType dtype, const Buffer& elements);

/// The same bytes, moved if they do not start at a multiple of `alignment`.
Buffer aligned(const Buffer& bytes, Index alignment);

}  // namespace tosaref
