#pragma once

// The integer operations of quant/, on vectors. Where a REQUIRE could fail, they set the sign bit
// of that lane in `suspect`.

#include "kernels/simd/lanes.h"

namespace tosaref::simd::TOSAREF_TARGET {

HWY_INLINE Ints apply_add_s(Ints a, Ints b, Ints& suspect) {
  const Ints sum = hn::Add(a, b);
  suspect = hn::Or(suspect, hn::And(hn::Xor(a, sum), hn::Xor(b, sum)));
  return sum;
}

HWY_INLINE Ints apply_sub_s(Ints a, Ints b, Ints& suspect) {
  const Ints difference = hn::Sub(a, b);
  suspect = hn::Or(suspect, hn::And(hn::Xor(a, b), hn::Xor(a, difference)));
  return difference;
}

HWY_INLINE Ints clamp(Ints value, Ints low, Ints high) {
  return hn::Min(hn::Max(value, low), high);
}

/// Adds the two products of each lane's 16-bit halves.
HWY_INLINE Ints add_pair_products(Ints sum, Ints a, Ints b) {
#ifdef __AVX512VNNI__
  // GCC copies the sum to another register around each use of the intrinsic.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#else
  const hn::Repartition<int16_t, decltype(as_ints)> as_halves;
  Ints other = splat(0);
  const Ints some = hn::ReorderWidenMulAccumulate(as_ints, hn::BitCast(as_halves, a),
                                                  hn::BitCast(as_halves, b), splat(0), other);
  return hn::Add(sum, hn::RearrangeToOddPlusEven(some, other));
#endif
}

/// apply_scale_32, with a legal multiplier and shift for each lane.
///
/// A value that passes value_within_shift can be shifted left until the right shift is at least 32.
/// The result then comes from the high word of the 64-bit product alone.
class Scaler {
 public:
  Scaler() = default;
  HWY_INLINE Scaler(Ints multipliers, Ints shifts)
      : even_multipliers_(multipliers),
        odd_multipliers_(high_words(multipliers)),
        left_(hn::Max(hn::Sub(splat(32), shifts), splat(0))),
        right_(hn::Max(hn::Sub(shifts, splat(32)), splat(0))) {
    const Longs half = hn::Set(as_longs, int64_t{1} << 31);
    const Ints nudge = hn::IfThenElseZero(hn::Gt(shifts, splat(31)), splat(1 << 30));
    even_half_ = hn::Shl(half, even(right_));
    odd_half_ = hn::Shl(half, odd(right_));
    even_nudge_ = even(nudge);
    odd_nudge_ = odd(nudge);
  }

  /// Marks values that break value_within_shift.
  [[nodiscard]] HWY_INLINE Ints out_of_range(Ints values) const {
    return flags_of(hn::Ne(hn::Shr(hn::Shl(values, left_), left_), values));
  }

  template <bool RoundsTwice>
  [[nodiscard]] HWY_INLINE Ints apply(Ints values) const {
    const Ints shifted = hn::Shl(values, left_);
    const auto round = [](Longs product, Longs half, Longs nudge) {
      if constexpr (RoundsTwice) {
        // A product of 0 gives 0 whichever way it is nudged, so its sign can stand for the value's.
        const Longs back =
            hn::IfThenElseZero(hn::Lt(product, hn::Zero(as_longs)), hn::Add(nudge, nudge));
        return hn::Sub(hn::Add(product, hn::Add(half, nudge)), back);
      } else {
        return hn::Add(product, half);
      }
    };
    const Longs evens = round(hn::MulEven(shifted, even_multipliers_), even_half_, even_nudge_);
    const Longs odds =
        round(hn::MulEven(high_words(shifted), odd_multipliers_), odd_half_, odd_nudge_);
    return hn::Shr(hn::OddEven(bits_of(odds), high_words(evens)), right_);
  }

 private:
  HWY_INLINE static Longs even(Ints words) {
    return hn::BitCast(as_longs, hn::OddEven(splat(0), words));
  }
  HWY_INLINE static Longs odd(Ints words) { return hn::BitCast(as_longs, high_words(words)); }

  Ints even_multipliers_;
  Ints odd_multipliers_;
  Ints left_;
  Ints right_;
  Longs even_half_;
  Longs odd_half_;
  Longs even_nudge_;
  Longs odd_nudge_;
};

}  // namespace tosaref::simd::TOSAREF_TARGET
