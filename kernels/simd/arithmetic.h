#pragma once

// The ways in which a product multiplies. Each packs both operands into 32-bit words, and adds the
// products within one pair of words to a sum. Floats have one element to a word, so that every sum
// keeps the order of the plain loops.

#include "kernels/simd/any_floats.h"
#include "kernels/simd/integers.h"
#include "kernels/simd/jobs.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// int8 or int16 inputs with int8 weights, as int16 with the zero point taken off.
template <class In>
struct PairArithmetic {
  using Input = In;
  using Weight = int8_t;
  using Packed = int16_t;
  static constexpr hn::ScalableTag<Packed> as_packed{};

  static int32_t input_offset(const ProductJob& job) { return job.input_zp; }
  static int32_t weight_offset(const ProductJob& job) { return job.weight_zp; }

  template <class T>
  HWY_INLINE static Ints pack(const T* from, const T* end, int32_t offset) {
    const auto elements = load_before(hn::Rebind<T, decltype(as_packed)>(), from, end);
    if constexpr (sizeof(T) == 1) {
      return bits_of(hn::Sub(hn::PromoteTo(as_packed, elements),
                             hn::Set(as_packed, static_cast<Packed>(offset))));
    } else {
      return bits_of(elements);
    }
  }
  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
    return add_pair_products(sum, input, weight);
  }
};

/// int16 by int16. Two such products can overflow a lane, so a weight's high and low bytes are
/// multiplied apart.
struct SplitArithmetic : PairArithmetic<int16_t> {
  using Weight = int16_t;

  struct HighBytes {
    HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
      return add_pair_products(sum, input,
                               bits_of(hn::ShiftRight<8>(hn::BitCast(as_packed, weight))));
    }
  };

  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
    return add_pair_products(sum, input, hn::And(weight, splat(0x00FF00FF)));
  }
};

#if defined(__AVX512VNNI__) || defined(__ARM_FEATURE_DOTPROD)

/// Four int8 products in one instruction. The zero points are left in, and corrected for
/// afterwards.
struct QuadArithmetic {
  using Input = int8_t;
  using Weight = int8_t;
  using Packed = int8_t;
  static constexpr hn::ScalableTag<Packed> as_packed{};

  /// VNNI takes its inputs as unsigned.
  static int32_t input_offset(const ProductJob& /*job*/) { return HWY_ARCH_X86 ? -128 : 0; }
  static int32_t weight_offset(const ProductJob& /*job*/) { return 0; }

  HWY_INLINE static Ints pack(const int8_t* from, const int8_t* end, int32_t offset) {
    return bits_of(hn::Sub(load_before(as_packed, from, end),
                           hn::Set(as_packed, static_cast<Packed>(offset))));
  }
  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
#ifdef __AVX512VNNI__
    // GCC copies the sum to another register around each use of the intrinsic.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(input.raw), "v"(weight.raw));
    return sum;
#else
    return Ints(
        vdotq_s32(sum.raw, hn::BitCast(as_packed, input).raw, hn::BitCast(as_packed, weight).raw));
#endif
  }
};
using Int8Arithmetic = QuadArithmetic;
#else
using Int8Arithmetic = PairArithmetic<int8_t>;
#endif

/// Floats of any format, as fp32. Products and sums are rounded to the other two formats.
template <class Format, class ProductFormat = Fp32Format, class SumFormat = Fp32Format>
struct FloatArithmetic {
  using Input = typename Format::Bits;
  using Weight = Input;
  using Packed = int32_t;

  static int32_t input_offset(const ProductJob& /*job*/) { return 0; }
  static int32_t weight_offset(const ProductJob& /*job*/) { return 0; }

  HWY_INLINE static Ints widen(Ints bits) { return bits_of(Format::widen(bits)); }
  HWY_INLINE static Ints pack(const Input* from, const Input* end, int32_t /*offset*/) {
    return widen(load_before(from, end));
  }
  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
    const Floats product = ProductFormat::round(hn::Mul(floats_of(input), floats_of(weight)));
    return bits_of(SumFormat::round(hn::Add(floats_of(sum), product)));
  }
};

/// The same for AnyFloats, which are first rounded to the type of the sums.
template <class OperandFormat, class ProductFormat, class SumFormat = OperandFormat>
struct MixedArithmetic : FloatArithmetic<Fp32Format, ProductFormat, SumFormat> {
  using Input = AnyFloats;
  using Weight = AnyFloats;

  HWY_INLINE static Ints pack(const AnyFloats& from, const AnyFloats& end, int32_t /*offset*/) {
    return bits_of(OperandFormat::round(from.read(end)));
  }
};

/// Each block of products is summed, and then scaled.
struct BlockArithmetic : MixedArithmetic<Fp32Format, Fp32Format> {};

template <class Arithmetic>
inline constexpr Index per_word = 4 / sizeof(typename Arithmetic::Packed);

/// Whether sums are int48, and so must leave their 32-bit lanes in time.
template <class Arithmetic>
inline constexpr bool has_wide_sums = std::is_base_of_v<PairArithmetic<int16_t>, Arithmetic>;

/// Calls `work` with a value of the job's arithmetic, for the types that all products share.
template <class ForInt8, class Work>
auto with_arithmetic(const ProductJob& job, Work work) {
  switch (job.input_type.dtype) {
    case DType::Int8: return work(ForInt8{});
    case DType::Int16: return work(PairArithmetic<int16_t>{});
    case DType::Fp16:
      return job.accumulator == DType::Fp16
                 ? work(FloatArithmetic<Fp16Format, Fp16Format, Fp16Format>{})
                 : work(FloatArithmetic<Fp16Format>{});
    case DType::Bf16: return work(FloatArithmetic<Bf16Format>{});
    default: return work(FloatArithmetic<Fp32Format>{});
  }
}

template <class Work>
auto with_dense_arithmetic(const ProductJob& job, Work work) {
  const bool is_fp16 = job.accumulator == DType::Fp16;
  if (job.input_scales != nullptr) return work(BlockArithmetic{});
  if (job.is_matmul && job.input_type.dtype == DType::Int16) return work(SplitArithmetic{});
  if (job.is_matmul && is_fp16) return work(MixedArithmetic<Fp16Format, Fp32Format>{});
  if (!job.is_mixed) return with_arithmetic<Int8Arithmetic>(job, work);
  if (is_fp16) return work(MixedArithmetic<Fp16Format, Fp16Format>{});
  if (job.accumulator == DType::Fp32) return work(MixedArithmetic<Fp32Format, Fp32Format>{});
  return job.is_matmul ? work(MixedArithmetic<Bf16Format, Fp32Format, Bf16Sums>{})
                       : work(MixedArithmetic<Bf16Format, Bf16Sums, Bf16Sums>{});
}

template <class ForInt8, class Work>
auto with_depthwise_arithmetic(const ProductJob& job, Work work) {
  if (!job.is_mixed) return with_arithmetic<ForInt8>(job, work);
  return job.input_type.dtype == DType::Fp8E4M3
             ? work(FloatArithmetic<Fp8Format<true>, Fp16Format, Fp16Format>{})
             : work(FloatArithmetic<Fp8Format<false>, Fp16Format, Fp16Format>{});
}

}  // namespace tosaref::simd::TOSAREF_TARGET
