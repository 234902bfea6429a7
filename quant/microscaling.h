#pragma once

// The types that OCP's microscaling formats add, besides fp4 and fp6.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tosaref {

/// A block's scale: a power of two from 2^-127 to 2^127, or NaN.
struct Fp8UE8M0 {
  static constexpr int bias = 127;
  static constexpr std::uint8_t nan = 0xFF;

  std::uint8_t bits;

  [[nodiscard]] float to_float() const {
    if (bits == nan) return std::numeric_limits<float>::quiet_NaN();
    return bits == 0 ? 0x1p-127F : std::bit_cast<float>(std::uint32_t{bits} << 23);
  }

  /// Halves go up. What is not positive, or is too large, gives NaN.
  static Fp8UE8M0 nearest(double value) {
    if (!(value > 0 && value < 0x1.8p127)) return {nan};
    const int exponent = std::ilogb(value);
    const int nearer = exponent + (std::ldexp(value, -exponent) >= 1.5 ? 1 : 0);
    return {static_cast<std::uint8_t>(std::max(nearer + bias, 0))};
  }
};

/// A fixed-point number in units of 1/64, from -2 to 127/64. The specification treats it as a
/// float.
struct MxInt8 {
  static constexpr float unit = 1.0F / 64;

  std::int8_t bits;

  [[nodiscard]] float to_float() const { return static_cast<float>(bits) * unit; }

  /// Rounds to nearest, ties to even, and saturates. A NaN counts as an infinity of its sign.
  static MxInt8 nearest(double value) {
    const double units = value != value ? std::copysign(128.0, value) : std::rint(value / unit);
    return {static_cast<std::int8_t>(std::clamp(units, -128.0, 127.0))};
  }
};

/// An element of a block-scaled tensor, with a copy of its block's scale.
template <class V>
struct BlockScaled {
  using Value = V;
  using Scale = std::conditional_t<std::is_same_v<V, double>, double, Fp8UE8M0>;

  Value value;
  Scale scale;
};

}  // namespace tosaref
