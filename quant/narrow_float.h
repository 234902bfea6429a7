#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tosaref {

/// What a format has besides numbers.
enum class Specials { infinities_and_nans, one_nan, none };

/// A float of fewer than 32 bits: a sign, an exponent and a fraction, with subnormals.
///
/// It has no arithmetic of its own. Widen it, compute, and round: each rounding is then in sight.
template <int ExponentBits, int FractionBits, Specials Has>
struct NarrowFloat {
  static constexpr bool has_infinity = Has == Specials::infinities_and_nans;
  static constexpr bool has_nan = Has != Specials::none;
  static constexpr int width = 1 + ExponentBits + FractionBits;
  using Bits = std::conditional_t<(width > 8), std::uint16_t, std::uint8_t>;

  static constexpr int fraction_bits = FractionBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int min_exponent = 1 - bias;
  static constexpr unsigned sign_bit = 1U << (width - 1);
  static constexpr unsigned top_exponent = sign_bit - (1U << FractionBits);

  // A format without infinities spends its top exponent on numbers, and all ones on any NaN.
  static constexpr unsigned largest_finite =
      has_infinity ? top_exponent - 1 : sign_bit - (has_nan ? 2 : 1);
  static constexpr unsigned quiet_nan =
      has_infinity ? top_exponent | 1U << (FractionBits - 1) : sign_bit - 1;

  Bits bits;

  /// Exact: fp32 holds every value of every narrow format.
  [[nodiscard]] float to_float() const {
    const unsigned magnitude = bits & (sign_bit - 1);
    float value = 0;
    if (magnitude > largest_finite) {
      value = has_infinity && magnitude == top_exponent ? std::numeric_limits<float>::infinity()
                                                        : std::numeric_limits<float>::quiet_NaN();
    } else if (magnitude >> FractionBits != 0 || bias == 127) {
      value = std::bit_cast<float>((magnitude << (23 - FractionBits)) + ((127U - bias) << 23));
    } else {
      constexpr auto smallest = std::bit_cast<float>((127U + min_exponent - FractionBits) << 23);
      value = static_cast<float>(magnitude) * smallest;
    }
    return (bits & sign_bit) != 0 ? -value : value;
  }

  /// Rounds to nearest, ties to even. Overflow gives infinity, or else NaN, or else the largest
  /// number. A format without NaN has no right answer for one, and gives its top power of two.
  static NarrowFloat nearest(double value) {
    const auto wide = std::bit_cast<std::uint64_t>(value);
    const unsigned sign = wide >> 63 != 0 ? sign_bit : 0;
    if (value != value) return {static_cast<Bits>(has_nan ? quiet_nan : sign | top_exponent)};
    const int exponent = static_cast<int>(wide >> 52 & 0x7FF) - 1023;
    const std::uint64_t hidden_bit = std::uint64_t{1} << 52;
    const std::uint64_t significand = (wide & (hidden_bit - 1)) | hidden_bit;

    // A subnormal result keeps fewer bits. With 54 dropped, it rounds to zero whatever they are.
    const int dropped = std::min(52 - FractionBits + std::max(min_exponent - exponent, 0), 54);
    const std::uint64_t just_under_half = (std::uint64_t{1} << (dropped - 1)) - 1;
    const std::uint64_t is_odd = significand >> dropped & 1;
    const std::uint64_t kept = (significand + just_under_half + is_odd) >> dropped;

    // Adding lets the hidden bit, and any carry from rounding, flow into the exponent.
    const auto steps_above_subnormal = std::uint64_t(std::max(exponent - min_exponent, 0));
    const std::uint64_t magnitude = (steps_above_subnormal << FractionBits) + kept;
    if (magnitude <= largest_finite) return {static_cast<Bits>(sign | magnitude)};
    if (has_infinity) return {static_cast<Bits>(sign | top_exponent)};
    return {static_cast<Bits>(has_nan ? quiet_nan : sign | largest_finite)};
  }
};

}  // namespace tosaref
