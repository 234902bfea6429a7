#pragma once

// A convolution or a matrix product, as the vector code is told of it.

#include "kernels/kernel.h"
#include "kernels/simd/jobs.h"

namespace tosaref::kernels {

/// Positions among a node's inputs; -1 where it has no such operand.
struct ProductOperands {
  explicit ProductOperands(Op op);

  int weights = 1;
  int bias = -1;
  int input_scales = -1;
  int weight_scales = -1;
  int zero_points = -1;  ///< the first of two
};

/// Without the addresses. A batch of matrices that each have their own weights is `matrices` jobs.
simd::ProductJob product_job(const RegionView& view, const Node& node);
Index matrices_of(const RegionView& view, const Node& node);

/// The products in each sum.
Index depth_of(const simd::ProductJob& job, Op op);

/// Whether the job fits the scratch memory, and no partial sum can overflow whatever the data.
bool is_within_reach(const simd::ProductJob& job, Op op);

}  // namespace tosaref::kernels
