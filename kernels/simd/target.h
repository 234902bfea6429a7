#pragma once

// The routines of the instruction set that this file is being compiled for.

#include "kernels/simd/lanes.h"
#include "kernels/simd/routines.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// A product keeps this many rows by this many vectors of sums in registers.
inline constexpr Index tile_rows = lanes == 4 ? 4 : 6;
inline constexpr Index tile_vectors = lanes == 16 ? 4 : 2;
inline constexpr Index tile_columns = tile_vectors * lanes;

Index product_scratch(const ProductJob& job);
bool product(const ProductJob& job, Range rows, Range columns, std::byte* scratch);
Index depthwise_scratch(const ProductJob& job);
bool depthwise(const ProductJob& job, Range rows, std::byte* scratch);
bool chain(const ChainJob& job, Range elements, std::byte* scratch);
bool fold(const FoldJob& job, Range rows);
void interpolate(const ResizeJob& job);

}  // namespace tosaref::simd::TOSAREF_TARGET
