#pragma once

// What RESHAPE and RESHAPE_BLOCK_SCALED share.

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule size_preserved{"size_preserved",
                                     ERROR_IF{"tensor_size(shape1) != tensor_size(shape)"},
                                     "a new shape with as many elements as the input, and no -1"};

/// The last input gives the first one its new shape.
inline Shapes reshaped(Check& op) {
  const Shape& input = op.inputs.front().shape();
  const Shape shape = op.inputs.back().entries();
  if (shape.checked_count() != input.count()) {
    op.fail(size_preserved, "shape {} for an input of shape {}", shape, input);
  }
  return {shape};
}

}  // namespace tosaref
