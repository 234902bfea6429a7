#pragma once

// The integer operations of quant/, on vectors. Where a REQUIRE could fail, they set the sign bit
// of that lane in `suspect`.

#include "kernels/simd/lanes.h"

// What VNNI's instructions start with. They are written in assembly, because GCC copies the sum to
// another register around each use of an intrinsic.
#ifdef __AVX512VNNI__
#define TOSAREF_VNNI ""
#elif defined(__AVXVNNI__)
#define TOSAREF_VNNI "%{vex%} "
#endif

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
#ifdef TOSAREF_VNNI
  asm(TOSAREF_VNNI "vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#else
  const hn::Repartition<int16_t, decltype(as_ints)> as_halves;
  Ints other = splat(0);
  const Ints some = hn::ReorderWidenMulAccumulate(as_ints, hn::BitCast(as_halves, a),
                                                  hn::BitCast(as_halves, b), splat(0), other);
  return hn::Add(sum, hn::RearrangeToOddPlusEven(some, other));
#endif
}

/// The high words of two vectors of 64-bit lanes, taken in turn.
HWY_INLINE Ints interleave_high_words(Longs evens, Longs odds) {
#ifdef __AVX512BW__
  return Ints{_mm512_mask_shuffle_epi32(odds.raw, 0x5555, evens.raw, _MM_PERM_CDAB)};
#else
  return hn::OddEven(bits_of(odds), high_words(evens));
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
    return hn::Shr(interleave_high_words(evens, odds), right_);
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

/// The same and the output's zero point, from least_quick_shift to most_quick_shift. No REQUIRE
/// can fail, and the half is added to the product's high word.
class QuickScaler {
 public:
  HWY_INLINE QuickScaler(Ints multipliers, Ints shifts, int32_t zero_point)
      : even_multipliers_(multipliers),
        odd_multipliers_(high_words(multipliers)),
        right_(hn::Sub(shifts, splat(32))),
        addend_(hn::Shl(splat(2 * zero_point + 1), hn::Sub(right_, splat(1)))) {}

  template <bool RoundsTwice>
  [[nodiscard]] HWY_INLINE Ints apply(Ints values) const {
    const auto product = [](Ints factors, Ints multipliers) {
      const Longs exact = hn::MulEven(factors, multipliers);
      if constexpr (!RoundsTwice) return exact;
      // A factor's sign bit is worth 2^31, which turns the nudge of 2^30 around.
      const Longs sign = hn::And(hn::BitCast(as_longs, factors), hn::Set(as_longs, 1LL << 31));
      return hn::Add(exact, hn::Sub(hn::Set(as_longs, 1 << 30), sign));
    };
    const Ints high = interleave_high_words(product(values, even_multipliers_),
                                            product(high_words(values), odd_multipliers_));
    return hn::Shr(hn::Add(high, addend_), right_);
  }

 private:
  Ints even_multipliers_;
  Ints odd_multipliers_;
  Ints right_;
  Ints addend_;
};

/// Marks the lanes whose values need more than `Bits` bits.
template <int Bits>
HWY_INLINE Ints beyond_bits(Longs values) {
  const Longs raised = hn::Add(values, hn::Set(as_longs, int64_t{1} << (Bits - 1)));
  return flags_of(
      hn::Ne(bits_of(hn::ShiftRight<Bits>(hn::BitCast(as_unsigned_longs, raised))), splat(0)));
}

/// The lower and the upper half of a vector's lanes, in 64 bits each.
struct WideInts {
  HWY_INLINE static WideInts of(Ints values) {
    const hn::Half<std::remove_const_t<decltype(as_ints)>> as_half;
    return {hn::PromoteTo(as_longs, hn::LowerHalf(as_half, values)),
            hn::PromoteTo(as_longs, hn::UpperHalf(as_half, values))};
  }
  HWY_INLINE static WideInts before(const int64_t* from, const int64_t* end) {
    return {load_before(as_longs, from, end), load_before(as_longs, from + lanes / 2, end)};
  }

  Longs lower;
  Longs upper;
};

/// apply_scale_16, for int48 values and legal scales.
HWY_INLINE Ints apply_scale_16(const WideInts& values, const WideInts& multipliers,
                               const WideInts& shifts, Ints& suspect) {
  const auto scale = [&](Longs value, Longs multiplier, Longs shift) HWY_ATTR {
    const Longs one = hn::Set(as_longs, 1);
    const Longs low = hn::BitCast(as_longs, hn::MulEven(hn::BitCast(as_unsigned, value),
                                                        hn::BitCast(as_unsigned, multiplier)));
    const Longs high = hn::ShiftLeft<32>(hn::MulEven(high_words(value), bits_of(multiplier)));
    const Longs result =
        hn::ShiftRight<1>(hn::Add(hn::Shr(hn::Add(high, low), hn::Sub(shift, one)), one));
    suspect = hn::Or(suspect, beyond_bits<32>(result));
    return bits_of(result);
  };
  const Ints lower = scale(values.lower, multipliers.lower, shifts.lower);
  return hn::ConcatEven(as_ints, scale(values.upper, multipliers.upper, shifts.upper), lower);
}

}  // namespace tosaref::simd::TOSAREF_TARGET
