#pragma once

// The ways in which a product multiplies. Each packs both operands into 32-bit words, and adds the
// products within one pair of words to a sum. Floats have one element to a word, so that every sum
// keeps the order of the plain loops.

#include "kernels/simd/floats.h"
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

#ifdef __AVX512VNNI__
/// int8 as VNNI wants it: unsigned inputs and signed weights. The zero points are left in, and
/// corrected for afterwards.
struct QuadArithmetic {
  using Input = int8_t;
  using Weight = int8_t;
  using Packed = int8_t;
  static constexpr hn::ScalableTag<Packed> as_packed{};

  static int32_t input_offset(const ProductJob& /*job*/) { return -128; }
  static int32_t weight_offset(const ProductJob& /*job*/) { return 0; }

  HWY_INLINE static Ints pack(const int8_t* from, const int8_t* end, int32_t offset) {
    return bits_of(hn::Sub(load_before(as_packed, from, end),
                           hn::Set(as_packed, static_cast<Packed>(offset))));
  }
  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
    // GCC copies the sum to another register around each use of the intrinsic.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(input.raw), "v"(weight.raw));
    return sum;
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

template <class Arithmetic>
inline constexpr Index per_word = 4 / sizeof(typename Arithmetic::Packed);

/// Whether sums are int48, and so must leave their 32-bit lanes in time.
template <class Arithmetic>
inline constexpr bool has_wide_sums = std::is_base_of_v<PairArithmetic<int16_t>, Arithmetic>;

/// Calls `work` with a value of the job's arithmetic. A depthwise convolution is never a MATMUL.
template <class ForInt8, bool MayBeMatmul, class Work>
auto with_arithmetic(const ProductJob& job, Work work) {
  const auto in_fp16 = [&]<class Format>(Format) {
    if constexpr (MayBeMatmul) {
      if (job.is_matmul) return work(FloatArithmetic<Format, Fp32Format, Fp16Format>{});
    }
    return work(FloatArithmetic<Format, Fp16Format, Fp16Format>{});
  };
  switch (job.input_type) {
    case DType::Int8: return work(ForInt8{});
    case DType::Int16:
      if constexpr (MayBeMatmul) {
        if (job.is_matmul) return work(SplitArithmetic{});
      }
      return work(PairArithmetic<int16_t>{});
    case DType::Fp8E4M3: return in_fp16(Fp8Format<true>{});
    case DType::Fp8E5M2: return in_fp16(Fp8Format<false>{});
    case DType::Fp16:
      return job.sums_in_fp16 ? in_fp16(Fp16Format{}) : work(FloatArithmetic<Fp16Format>{});
    case DType::Bf16: return work(FloatArithmetic<Bf16Format>{});
    default: return work(FloatArithmetic<Fp32Format>{});
  }
}

}  // namespace tosaref::simd::TOSAREF_TARGET
