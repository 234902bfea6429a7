#pragma once

// The ways in which a product multiplies. Each packs both operands into 32-bit words, and adds the
// products within one pair of words to a sum. Floats have one element to a word, so that every sum
// keeps the order of the plain loops.

#include "kernels/simd/integers.h"
#include "kernels/simd/products/any_floats.h"
#include "kernels/simd/products/job.h"

namespace tosaref::simd::TOSAREF_TARGET {

// A step is the innermost operation. Arithmetics that differ only in their packing share one.

struct PairStep {
  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
    return add_pair_products(sum, input, weight);
  }
};

template <class ProductFormat, class SumFormat>
struct FloatStep {
  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
    const Floats product = ProductFormat::round(hn::Mul(floats_of(input), floats_of(weight)));
    return bits_of(SumFormat::round(hn::Add(floats_of(sum), product)));
  }
};
using Fp32Step = FloatStep<Fp32Format, Fp32Format>;

/// A product of two fp16 values is exact in fp32, so fusing it with the sum changes nothing. A
/// datapath may ask for it with any type.
struct ExactProductStep {
  HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
    return bits_of(hn::MulAdd(floats_of(input), floats_of(weight), floats_of(sum)));
  }
};

/// int8 or int16 inputs with int8 weights, as int16 with the zero point taken off.
template <class In>
struct PairArithmetic {
  using Input = In;
  using Weight = int8_t;
  using Packed = int16_t;
  using Step = PairStep;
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
};

/// int8 sums that are long enough to overflow. They are watched as they grow.
struct WatchedArithmetic : PairArithmetic<int8_t> {};

/// int16 by int16. Two such products can overflow a lane, so a weight's high and low bytes are
/// multiplied apart.
struct SplitArithmetic : PairArithmetic<int16_t> {
  using Weight = int16_t;

  struct Step {
    HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
      return add_pair_products(sum, input, hn::And(weight, splat(0x00FF00FF)));
    }
  };
  struct HighStep {
    HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
      return add_pair_products(sum, input,
                               bits_of(hn::ShiftRight<8>(hn::BitCast(as_packed, weight))));
    }
  };
};

#if defined(TOSAREF_VNNI) || defined(__ARM_FEATURE_DOTPROD)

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

  struct Step {
    HWY_INLINE static Ints accumulate(Ints sum, Ints input, Ints weight) {
#ifdef TOSAREF_VNNI
      asm(TOSAREF_VNNI "vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(input.raw), "v"(weight.raw));
      return sum;
#else
      return Ints(vdotq_s32(sum.raw, hn::BitCast(as_packed, input).raw,
                            hn::BitCast(as_packed, weight).raw));
#endif
    }
  };
};
using Int8Arithmetic = QuadArithmetic;
#else
using Int8Arithmetic = PairArithmetic<int8_t>;
#endif

/// Floats of one format, as fp32.
template <class OwnFormat, class OwnStep = Fp32Step>
struct FloatArithmetic {
  using Format = OwnFormat;
  using Input = typename Format::Bits;
  using Weight = Input;
  using Packed = int32_t;
  using Step = OwnStep;

  static int32_t input_offset(const ProductJob& /*job*/) { return 0; }
  static int32_t weight_offset(const ProductJob& /*job*/) { return 0; }

  HWY_INLINE static Ints widen(Ints bits) { return bits_of(Format::widen(bits)); }
  HWY_INLINE static Ints pack(const Input* from, const Input* end, int32_t /*offset*/) {
    return widen(load_before(from, end));
  }
};

/// AnyFloats, which are first rounded to `Format`, the type of the sums.
template <class Format, class Step>
struct MixedArithmetic : FloatArithmetic<Format, Step> {
  using Input = AnyFloats;
  using Weight = AnyFloats;

  HWY_INLINE static Ints pack(const AnyFloats& from, const AnyFloats& end, int32_t /*offset*/) {
    return bits_of(Format::round(from.read(end)));
  }
};

/// Each block of products is summed, and then scaled.
struct BlockArithmetic : MixedArithmetic<Fp32Format, Fp32Step> {};

template <class Arithmetic>
inline constexpr Index per_word = 4 / sizeof(typename Arithmetic::Packed);

/// Whether sums are int48, and so must leave their 32-bit lanes in time.
template <class Arithmetic>
inline constexpr bool has_wide_sums = std::is_base_of_v<PairArithmetic<int16_t>, Arithmetic>;

}  // namespace tosaref::simd::TOSAREF_TARGET
