#pragma once

// The interface to the vector code: plain descriptions of work, and a table of functions for each
// instruction set. Every routine returns false to decline.

#include "kernels/simd/chain_job.h"
#include "kernels/simd/jobs.h"

namespace tosaref::simd {

struct Routines {
  /// A product's parts are best cut at multiples of these.
  Index tile_rows;
  Index tile_columns;

  Index (*product_scratch)(const ProductJob& job);
  bool (*product)(const ProductJob& job, Range rows, Range columns, std::byte* scratch);
  Index (*depthwise_scratch)(const ProductJob& job);
  bool (*depthwise)(const ProductJob& job, Range rows, std::byte* scratch);
  bool (*chain)(const ChainJob& job, Range elements, std::byte* scratch);
  bool (*fold)(const FoldJob& job, Range rows);
  void (*interpolate)(const ResizeJob& job);
};

// clang-format off
namespace portable { extern const Routines routines; }
namespace avx2 { extern const Routines routines; }
namespace avx512 { extern const Routines routines; }
namespace dotprod { extern const Routines routines; }
// clang-format on

}  // namespace tosaref::simd
