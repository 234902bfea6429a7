// A device may take the subnormals of fp16, bf16 and fp32 for zeros: all of a type, or none.
#pragma once

#include "core/tensor.h"

namespace tosaref {

bool has_flushable_subnormal(const Tensor& tensor);

/// Replaces each by the zero of its sign.
void flush_subnormals(const Tensor& tensor);

/// The same for a tensor of a precise run, which stands for one of that type.
void flush_subnormals_of(DType dtype, const Tensor& tensor);

/// A copy without them, or the tensor itself if it has none.
Tensor flushed(const Tensor& tensor);

}  // namespace tosaref
