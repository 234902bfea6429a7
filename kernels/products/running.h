#pragma once

// Shares a product's job among the threads. Each function returns false to decline.

#include "core/views.h"
#include "kernels/machine.h"

namespace tosaref::kernels {

bool run_depthwise(const simd::ProductJob& job, Machine& machine);

bool run_dense(const simd::ProductJob& job, Machine& machine);

/// The job is that of the first matrix.
bool run_matrices(const simd::ProductJob& job, const Batches& batches, Machine& machine);

/// The job's axes have the operator's stride, and its out_pad before. In transposed.cpp.
bool run_transposed(const simd::ProductJob& job, Machine& machine);

}  // namespace tosaref::kernels
