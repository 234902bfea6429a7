#pragma once

// Files pack int4 and fp4 two to a byte, fp6 four to three bytes, and int48 in six bytes. A Tensor
// gives each element a whole C++ type.

#include "core/tensor.h"

namespace tosaref {

/// Every whole element in `packed`, laid out as in a Tensor. Where the layouts agree, the result
/// shares the bytes.
Buffer unpack(DType dtype, const Buffer& packed);
/// Some elements of a tensor whose type is_packed_in_graphs(), with any scales joined in. The first
/// one starts a byte and a block.
Buffer expand(DType dtype, const Buffer& values, const Buffer& scales, Range wanted);

/// Whether a graph file holds the elements in less room than a Tensor does.
inline bool is_packed_in_graphs(DType dtype) { return bit_width(dtype) < 8 * element_size(dtype); }

Buffer pack(DType dtype, const Buffer& elements);

/// fp4 and fp6, which a .npy file packs too. Each of its rows starts on a new byte.
bool is_packed_in_rows(DType dtype);
/// The last axis counts bytes.
Shape packed_shape(const TensorType& type);
Buffer pack_rows(const Tensor& tensor);
Tensor unpack_rows(const TensorType& type, const Buffer& packed);

/// The same bytes, moved if they do not start at a multiple of `alignment`.
Buffer aligned(const Buffer& bytes, Index alignment);

}  // namespace tosaref
