#pragma once

// The interface to the vector code: plain descriptions of work, and a table of functions for each
// instruction set. A routine that returns a bool returns false to decline.

#include "kernels/simd/chain_job.h"
#include "kernels/simd/datapath_job.h"
#include "kernels/simd/jobs.h"
#include "kernels/simd/products/job.h"

namespace tosaref::simd {

/// A row of a depthwise convolution is one line of its output.
struct ProductRoutines {
  /// A product's parts are best cut at multiples of these.
  Index tile_rows;
  Index tile_columns;

  PanelForm (*panel_form)(const ProductJob& job);
  Index (*dense_scratch)(const ProductJob& job);
  bool (*dense)(const ProductJob& job, Range rows, Range columns, std::byte* scratch);
  Index (*depthwise_scratch)(const ProductJob& job);
  bool (*depthwise)(const ProductJob& job, Range rows, std::byte* scratch);
};

struct Routines {
  const ProductRoutines& float_products;
  bool (*chain)(const ChainJob& job, Range elements, std::byte* scratch);
  bool (*fold)(const FoldJob& job, Range rows);
  void (*interpolate)(const ResizeJob& job);
  void (*find_extremes)(const ExtremeJob& job, Range rows);
  void (*sum_rotations)(const FourierJob& job);
  void (*to_blocks)(const BlockCastJob& job, Range blocks);
  void (*from_blocks)(const BlockCastJob& job, Range blocks);
  void (*transpose)(const TransposeJob& job);
  void (*watch_partial_sums)(const PartialSumJob& job);
  void (*sum_on_datapath)(const DatapathJob& job);
  void (*widen_floats)(const std::byte* elements, DType dtype, Index count, float* floats);
  bool has_fused_multiply_add;
};

// clang-format off
namespace portable { extern const Routines routines; extern const ProductRoutines integer_products; }
namespace avx2     { extern const Routines routines; extern const ProductRoutines integer_products; }
namespace avx512bw { extern const Routines routines; extern const ProductRoutines integer_products; }
namespace avxvnni  { extern const ProductRoutines integer_products; }
namespace avx512   { extern const ProductRoutines integer_products; }
namespace dotprod  { extern const ProductRoutines integer_products; }
// clang-format on

}  // namespace tosaref::simd
