#pragma once

// A convolution or a matrix product, as the vector code is told of it.

#include "kernels/kernel.h"
#include "kernels/simd/products/job.h"

namespace tosaref::kernels {

/// Without the addresses. Where each matrix has its own weights, it is one of matrices_of() jobs.
simd::ProductJob product_job(const RegionView& view, const Node& node, const Product& product);
Index matrices_of(const Product& product);

/// Whether the kernel can take the job, and is quicker than the plain loops. Dense int8 sums that
/// could overflow are taken, and watched as they grow.
bool is_within_reach(const simd::ProductJob& job, const Product& product);

}  // namespace tosaref::kernels
