#pragma once

// A convolution or a matrix product, as the vector code is told of it.

#include "kernels/kernel.h"
#include "kernels/simd/products/job.h"

namespace tosaref::kernels {

/// Without the addresses. A batch of matrices that each have their own weights is `matrices` jobs.
simd::ProductJob product_job(const RegionView& view, const Node& node, const Product& product);
Index matrices_of(const Product& product);

/// Whether the job fits the scratch memory, and no partial sum can overflow whatever the data.
bool is_within_reach(const simd::ProductJob& job, const Product& product);

}  // namespace tosaref::kernels
