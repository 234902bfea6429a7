#pragma once

// The float operations of quant/, on vectors. Highway's own rounding and narrowing differ from
// one target to the next, so these are built from exact steps.

#include <limits>

#include "core/dtype.h"
#include "kernels/simd/lanes.h"

namespace tosaref::simd::TOSAREF_TARGET {

HWY_INLINE Floats quiet_nan() { return floats_of(splat(0x7FC00000)); }
HWY_INLINE Floats infinity() { return floats_of(splat(0x7F800000)); }

HWY_INLINE Floats canonical(Floats x) { return hn::IfThenElse(hn::IsNaN(x), quiet_nan(), x); }

HWY_INLINE Floats among_nans(Floats a, Floats b, Floats chosen, bool ignores_nan) {
  // A comparison with a NaN has chosen b.
  if (ignores_nan) return hn::IfThenElse(hn::IsNaN(b), canonical(a), chosen);
  return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), quiet_nan(), chosen);
}

HWY_INLINE Floats apply_max_s(Floats a, Floats b, bool ignores_nan) {
  return among_nans(a, b, hn::IfThenElse(hn::Ge(a, b), a, b), ignores_nan);
}

HWY_INLINE Floats apply_min_s(Floats a, Floats b, bool ignores_nan) {
  return among_nans(a, b, hn::IfThenElse(hn::Lt(a, b), a, b), ignores_nan);
}

/// To the nearest whole number, ties to even. From 2^23 on, every fp32 is whole.
HWY_INLINE Floats nearest_whole(Floats x) {
  const Floats big = splat(0x1p23F);
  const Floats whole = hn::CopySignToAbs(hn::Sub(hn::Add(hn::Abs(x), big), big), x);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), big), whole, x);
}

HWY_INLINE Floats round_down(Floats x) {
  const Floats whole = nearest_whole(x);
  return hn::IfThenElse(hn::Gt(whole, x), hn::Sub(whole, splat(1.0F)), whole);
}

// Each format converts between fp32 and lanes that hold its bits. A NaN stays a NaN when it is
// rounded, and becomes the positive quiet one when it is narrowed.

struct Fp32Format {
  using Bits = int32_t;
  HWY_INLINE static Floats widen(Ints bits) { return floats_of(bits); }
  HWY_INLINE static Floats round(Floats x) { return x; }
  HWY_INLINE static Ints narrow(Floats x) { return bits_of(canonical(x)); }
};

struct Bf16Format {
  using Bits = int16_t;
  HWY_INLINE static Floats widen(Ints bits) { return floats_of(hn::ShiftLeft<16>(bits)); }
  HWY_INLINE static Floats round(Floats x) { return widen(narrow(x)); }
  HWY_INLINE static Ints narrow(Floats x) {
    const Ints bits = bits_of(canonical(x));
    const Ints is_odd = hn::And(hn::ShiftRight<16>(bits), splat(1));
    return hn::ShiftRight<16>(hn::Add(hn::Add(bits, splat(0x7FFF)), is_odd));
  }
};

struct Fp16Format {
  using Bits = int16_t;
  static constexpr hn::Rebind<int16_t, decltype(as_ints)> as_bits{};
  using Halves = hn::Vec<hn::Rebind<int16_t, decltype(as_ints)>>;

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  static constexpr hn::Rebind<hwy::float16_t, decltype(as_ints)> as_halves{};

  HWY_INLINE static Floats widen(Halves bits) {
    return hn::PromoteTo(as_floats, hn::BitCast(as_halves, bits));
  }
  HWY_INLINE static Floats widen(Ints bits) { return widen(hn::DemoteTo(as_bits, bits)); }
  HWY_INLINE static Floats round(Floats x) {
    return hn::PromoteTo(as_floats, hn::DemoteTo(as_halves, x));
  }
  HWY_INLINE static Ints narrow(Floats x) {
    return hn::PromoteTo(as_ints, hn::BitCast(as_bits, hn::DemoteTo(as_halves, canonical(x))));
  }
#else
  // Scaled by 2^-112, an fp16 is the upper bits of an fp32, subnormals included. Its infinity then
  // stands where 65536 would.
  HWY_INLINE static Floats widen(Ints bits) {
    const Floats size =
        hn::Mul(floats_of(hn::ShiftLeft<13>(hn::And(bits, splat(0x7FFF)))), splat(0x1p112F));
    const Floats special = hn::IfThenElseZero(hn::Ge(size, splat(65536.0F)), infinity());
    return hn::CopySignToAbs(hn::Or(size, special), floats_of(bits));
  }
  HWY_INLINE static Floats widen(Halves bits) { return widen(hn::PromoteTo(as_ints, bits)); }
  HWY_INLINE static Floats round(Floats x) { return widen(narrow(x)); }
  HWY_INLINE static Ints narrow(Floats x) {
    const Floats size =
        hn::IfThenElse(hn::Lt(hn::Abs(x), splat(65536.0F)), hn::Abs(x), splat(65536.0F));
    // Adding a number 2^13 times as large pushes out the 13 bits that fp16 lacks.
    const Floats large =
        hn::Mul(hn::Max(hn::And(size, infinity()), splat(0x1p-14F)), splat(0x1p13F));
    const Floats rounded = hn::Sub(hn::Add(size, large), large);
    const Ints magnitude = hn::ShiftRight<13>(bits_of(hn::Mul(rounded, splat(0x1p-112F))));
    const Ints sign = hn::ShiftLeft<15>(hn::ShiftRight<31>(bits_of(x)));
    return hn::IfThenElse(hn::RebindMask(as_ints, hn::IsNaN(x)), splat(0x7E00),
                          hn::Or(sign, magnitude));
  }
#endif
};

/// Both fp8 formats are the upper bits of an fp16, once fp8e4m3 is scaled by 2^-8.
template <bool IsE4M3>
struct Fp8Format {
  using Bits = int8_t;
  static constexpr int fraction_bits = IsE4M3 ? 3 : 2;

  HWY_INLINE static Floats widen(Ints bits) {
    if constexpr (!IsE4M3) return Fp16Format::widen(hn::ShiftLeft<8>(bits));
    const Floats value = hn::Mul(
        Fp16Format::widen(hn::AndNot(splat(0x4000), hn::ShiftLeft<7>(bits))), splat(0x1p8F));
    return hn::IfThenElse(hn::Gt(hn::Abs(value), splat(448.0F)), quiet_nan(), value);
  }
  HWY_INLINE static Floats round(Floats x) { return widen(narrow(x)); }
  HWY_INLINE static Ints narrow(Floats x) {
    const Floats size =
        hn::IfThenElse(hn::Lt(hn::Abs(x), splat(65536.0F)), hn::Abs(x), splat(65536.0F));
    // Adding a much larger number pushes out the bits that the format lacks.
    const Floats large =
        hn::Mul(hn::Max(hn::And(size, infinity()), splat(IsE4M3 ? 0x1p-6F : 0x1p-14F)),
                splat(float{1 << (23 - fraction_bits)}));
    const Floats rounded = hn::Sub(hn::Add(size, large), large);
    const Ints magnitude = hn::ShiftRight<10 - fraction_bits>(
        Fp16Format::narrow(hn::Mul(rounded, splat(IsE4M3 ? 0x1p-8F : 1.0F))));
    const auto is_nan = IsE4M3 ? hn::Gt(rounded, splat(448.0F)) : hn::IsNaN(x);
    return hn::IfThenElse(hn::RebindMask(as_ints, is_nan), splat(IsE4M3 ? 0x7F : 0x7E),
                          hn::Or(hn::ShiftLeft<7>(hn::ShiftRight<31>(bits_of(x))), magnitude));
  }
};

/// A block's scale, from bits 8 to 15. They are an fp32's exponent, but for the lowest, which is
/// subnormal, and the NaN.
HWY_INLINE Floats scale_in_second_byte(Ints bits) {
  const Ints exponent = hn::And(hn::ShiftLeft<15>(bits), bits_of(infinity()));
  const auto is_end = hn::Or(hn::Eq(exponent, splat(0)), hn::Eq(exponent, bits_of(infinity())));
  return floats_of(hn::Or(exponent, hn::IfThenElseZero(is_end, splat(1 << 22))));
}

/// Calls `work` with a value of the format's type, for fp32, fp16 and bf16.
template <class Work>
HWY_INLINE auto with_format(DType dtype, Work work) {
  return dtype == DType::Fp32   ? work(Fp32Format{})
         : dtype == DType::Fp16 ? work(Fp16Format{})
                                : work(Bf16Format{});
}

/// The same for fp8 as well.
template <class Work>
HWY_INLINE auto with_any_format(DType dtype, Work work) {
  return dtype == DType::Fp8E4M3   ? work(Fp8Format<true>{})
         : dtype == DType::Fp8E5M2 ? work(Fp8Format<false>{})
                                   : with_format(dtype, work);
}

}  // namespace tosaref::simd::TOSAREF_TARGET
