#pragma once

#include "kernels/simd/products/dense.h"
#include "kernels/simd/products/depthwise.h"
#include "kernels/simd/products/fp32_depthwise.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// `Choice` has dense(job, work) and depthwise(job, work), which call `work` with a value of the
/// job's arithmetic.
template <class Choice>
constexpr ProductRoutines product_routines() noexcept {
  return {
      .tile_rows = tile_rows,
      .tile_columns = tile_columns,
      .panel_form =
          [](const ProductJob& job) {
            return Choice::dense(job, [&]<class A>(A) { return panel_form<A>(job); });
          },
      .dense_scratch =
          [](const ProductJob& job) {
            return Choice::dense(job, [&]<class A>(A) { return Dense<A>(job).scratch_bytes(); });
          },
      .dense =
          [](const ProductJob& job, Range rows, Range columns, std::byte* scratch) {
            return Choice::dense(
                job, [&]<class A>(A) { return Dense<A>(job).run(rows, columns, scratch); });
          },
      .depthwise_scratch =
          [](const ProductJob& job) {
            return Choice::depthwise(job,
                                     [&]<class A>(A) { return Depthwise<A>(job).scratch_bytes(); });
          },
      .depthwise =
          [](const ProductJob& job, Range rows, std::byte* scratch) {
            return Choice::depthwise(job, [&]<class A>(A) {
              if constexpr (std::is_same_v<A, FloatArithmetic<Fp32Format>>) {
                if (run_fp32_depthwise(job, rows)) return true;
              }
              return Depthwise<A>(job).run(rows, scratch);
            });
          },
  };
}

}  // namespace tosaref::simd::TOSAREF_TARGET
