#pragma once

// How far apart two tensors of one type are.

#include "core/tensor.h"

namespace tosaref {

/// Any NaN equals any NaN. The two zeros differ, by 0.
struct Difference {
  static constexpr double most_relative = 1000;

  Index count = 0;     ///< of the elements that differ
  double largest = 0;  ///< infinite where only one side is finite
  /// The root mean square of the finite errors, over that of the expected values. It is capped,
  /// because those may all be 0.
  double relative = 0;
};

Difference difference_of(const Tensor& found, const Tensor& expected);

}  // namespace tosaref
