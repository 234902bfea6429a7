#pragma once

// Where in a tensor the failing elements lie.

#include <string>
#include <vector>

#include "core/tensor.h"

namespace tosaref {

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
