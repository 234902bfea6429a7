#pragma once

// How far apart two tensors of one type are, and where.

#include <string>
#include <vector>

#include "core/tensor.h"

namespace tosaref {

/// Any NaN equals any NaN. The two zeros differ, by 0.
struct Difference {
  Index count = 0;     ///< of the elements that differ
  double largest = 0;  ///< infinite where only one side is finite
  /// The root mean square of the finite errors, over that of the expected values.
  double relative = 0;
};

Difference difference_of(const Tensor& found, const Tensor& expected);

/// The distance between two elements.
double error_of(double found, double expected);

/// Where a tensor fails, as the share of failing elements in each cell of a small grid.
struct HeatMap {
  std::string rows;  ///< the axis, in words
  std::string columns;
  Index row_count;  ///< of the tensor, which may have more than the grid
  Index column_count;
  std::vector<std::vector<double>> cells;
};

/// For an image, one by row and column and one by row and channel.
std::vector<HeatMap> heat_maps_of(const Shape& shape, const std::vector<bool>& fails);

/// What the failing elements have in common, such as "only in channel 17". It names nothing that
/// chance would give.
std::vector<std::string> patterns_of(const Tensor& found, const Tensor& expected,
                                     const std::vector<bool>& fails);

}  // namespace tosaref
