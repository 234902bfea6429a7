#pragma once

// The routines of the instruction set that this file is being compiled for.

#include "kernels/simd/lanes.h"
#include "kernels/simd/routines.h"

namespace tosaref::simd::TOSAREF_TARGET {

extern const ProductRoutines float_products;

bool chain(const ChainJob& job, Range elements, std::byte* scratch);
bool fold(const FoldJob& job, Range rows);
void interpolate(const ResizeJob& job);
void find_extremes(const ExtremeJob& job, Range rows);
void sum_rotations(const FourierJob& job);
void to_blocks(const BlockCastJob& job, Range blocks);
void from_blocks(const BlockCastJob& job, Range blocks);
void transpose(const TransposeJob& job);
void watch_partial_sums(const PartialSumJob& job);
void sum_on_datapath(const DatapathJob& job);
void widen_floats(const std::byte* elements, DType dtype, Index count, float* floats);

}  // namespace tosaref::simd::TOSAREF_TARGET
