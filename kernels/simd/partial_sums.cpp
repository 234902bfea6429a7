#include "kernels/simd/maths.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {

void watch_partial_sums(const PartialSumJob& job) {
  constexpr Index rows = PartialSumJob::rows;
  constexpr Index columns = PartialSumJob::columns;
  for (Index column = 0; column < columns; column += lanes / 2) {
    Doubles totals[rows];
    Doubles lowest[rows];
    Doubles highest[rows];
#pragma GCC unroll 4
    for (Index r = 0; r < rows; ++r) totals[r] = lowest[r] = highest[r] = splat(0.0);
    for (Index k = 0; k < job.depth; ++k) {
      const Doubles weights = hn::LoadU(as_doubles, job.weights + k * columns + column);
#pragma GCC unroll 4
      for (Index r = 0; r < rows; ++r) {
        totals[r] = hn::MulAdd(splat(job.inputs[r * job.depth + k]), weights, totals[r]);
        lowest[r] = hn::Min(lowest[r], totals[r]);
        highest[r] = hn::Max(highest[r], totals[r]);
      }
    }
#pragma GCC unroll 4
    for (Index r = 0; r < rows; ++r) {
      hn::StoreU(totals[r], as_doubles, job.totals + r * columns + column);
      hn::StoreU(lowest[r], as_doubles, job.lowest + r * columns + column);
      hn::StoreU(highest[r], as_doubles, job.highest + r * columns + column);
    }
  }
}

}  // namespace tosaref::simd::TOSAREF_TARGET
