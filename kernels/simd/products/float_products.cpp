#include "kernels/simd/products/product_routines.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

using Fp16Step = FloatStep<Fp16Format, Fp16Format>;

struct FloatArithmetics {
  template <class Work>
  static auto of_one_type(const ProductJob& job, Work work) {
    if (job.accumulator == DType::Fp16) return work(FloatArithmetic<Fp16Format, Fp16Step>{});
    switch (job.input_type.dtype) {
      case DType::Fp16: return work(FloatArithmetic<Fp16Format, ExactProductStep>{});
      case DType::Bf16: return work(FloatArithmetic<Bf16Format>{});
      default: return work(FloatArithmetic<Fp32Format>{});
    }
  }

  template <class Work>
  static auto dense(const ProductJob& job, Work work) {
    const bool is_fp16 = job.accumulator == DType::Fp16;
    if (job.input_scales != nullptr) return work(BlockArithmetic{});
    if (job.is_matmul && is_fp16)
      return work(MixedArithmetic<Fp16Format, FloatStep<Fp32Format, Fp16Format>>{});
    if (!job.is_mixed) return of_one_type(job, work);
    if (is_fp16) return work(MixedArithmetic<Fp16Format, Fp16Step>{});
    if (job.accumulator == DType::Fp32) return work(MixedArithmetic<Fp32Format, Fp32Step>{});
    return job.is_matmul ? work(MixedArithmetic<Bf16Format, FloatStep<Fp32Format, Bf16Sums>>{})
                         : work(MixedArithmetic<Bf16Format, FloatStep<Bf16Sums, Bf16Sums>>{});
  }

  template <class Work>
  static auto depthwise(const ProductJob& job, Work work) {
    if (!job.is_mixed) return of_one_type(job, work);
    return job.input_type.dtype == DType::Fp8E4M3
               ? work(FloatArithmetic<Fp8Format<true>, Fp16Step>{})
               : work(FloatArithmetic<Fp8Format<false>, Fp16Step>{});
  }
};

}  // namespace

constinit const ProductRoutines float_products = product_routines<FloatArithmetics>();

}  // namespace tosaref::simd::TOSAREF_TARGET
