#include "kernels/simd/products/product_routines.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

struct IntegerArithmetics {
  template <class Work>
  static auto dense(const ProductJob& job, Work work) {
    if (job.input_type.dtype == DType::Int8)
      return job.most_sum <= INT32_MAX ? work(Int8Arithmetic{}) : work(WatchedArithmetic{});
    return job.is_matmul ? work(SplitArithmetic{}) : work(PairArithmetic<int16_t>{});
  }

  template <class Work>
  static auto depthwise(const ProductJob& job, Work work) {
    return job.input_type.dtype == DType::Int8 ? work(PairArithmetic<int8_t>{})
                                               : work(PairArithmetic<int16_t>{});
  }
};

}  // namespace

constinit const ProductRoutines integer_products = product_routines<IntegerArithmetics>();

}  // namespace tosaref::simd::TOSAREF_TARGET
