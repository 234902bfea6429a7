#pragma once

// Fixed-point scaling: multiplication by multiplier / 2^shift, rounded with halves going up.

#include <bit>
#include <cstdint>

#include "core/attributes.h"
#include "core/diagnostic.h"
#include "quant/convert.h"

namespace tosaref {

inline constexpr Rule multiplier_not_negative{"multiplier_not_negative",
                                              REQUIRE{"multiplier >= 0", Hazard::illegal_value},
                                              "a multiplier is 0 or more"};
inline constexpr Rule scale_shift_in_range{
    "shift_in_range", REQUIRE{"2 <= shift && shift <= 62", Hazard::illegal_value},
    "a shift is from 2 to 62"};
inline constexpr Rule value_within_shift{
    "value_within_shift",
    REQUIRE{"-(1 << (shift - 1)) <= value && value < (1 << (shift - 1))", Hazard::beyond_shift},
    "with a 32-bit multiplier, -2^(shift - 1) <= value - input_zp < 2^(shift - 1)"};
inline constexpr Rule scaled_value_fits{
    "scaled_value_fits",
    REQUIRE{"minimum<int32_t> <= result && result <= maximum<int32_t>", Hazard::scaled_too_far},
    "with a 16-bit multiplier, the scaled value fits int32"};

struct Scale {
  Int32 multiplier;
  int shift;
};

inline constexpr int least_scale_shift = 2;
inline constexpr int most_scale_shift = 62;

constexpr bool is_legal_shift(std::int64_t shift) {
  return least_scale_shift <= shift && shift <= most_scale_shift;
}

inline void require_legal(Scale scale) {
  if (scale.multiplier < 0) fail(multiplier_not_negative, "multiplier {}", scale.multiplier);
  if (!is_legal_shift(scale.shift)) fail(scale_shift_in_range, "shift {}", scale.shift);
}

/// Scales a 32-bit value by a 32-bit multiplier.
///
/// Rounding::DOUBLE_ROUND imitates frameworks that first round the product at bit 31 and then round
/// again for the rest of the shift. The first rounding amounts to 2^30 more, away from zero.
inline Int32 apply_scale_32(Int32 value, Scale scale, Rounding rounding) {
  require_legal(scale);
  const std::int64_t half = std::int64_t{1} << (scale.shift - 1);
  if (value < -half || value >= half) {
    fail(value_within_shift, "value {} with shift {}, which allows {} to {}", value, scale.shift,
         -half, half - 1);
  }
  std::int64_t round = half;
  if (rounding == Rounding::DOUBLE_ROUND && scale.shift > 31)
    round += value >= 0 ? 1 << 30 : -(1 << 30);
  // The limit on the value keeps the result within 2^30.
  const std::int64_t product = wide_mul(value, scale.multiplier);
  return static_cast<Int32>(shift_right(add_rounding(product, round), scale.shift));
}

/// Scales a 48-bit value by a 16-bit multiplier.
inline Int32 apply_scale_16(std::int64_t value, Scale scale) {
  require_legal(scale);
  const std::int64_t half = std::int64_t{1} << (scale.shift - 1);
  const std::int64_t product = wide_mul(value, scale.multiplier);
  const std::int64_t result = shift_right(add_rounding(product, half), scale.shift);
  if (!fits<Int32>(result)) {
    fail(scaled_value_fits, "{} * {} >> {} = {}", value, scale.multiplier, scale.shift, result);
  }
  return static_cast<Int32>(result);
}

/// A scale just above 1 / count, for a count of at least 1. The excess makes exact halves round
/// away from zero.
inline Scale reciprocal_scale(std::int64_t count) {
  // The smallest k with count <= 2^k. It puts the multiplier between 2^30 and 2^31.
  const int k = 64 - std::countl_zero(static_cast<std::uint64_t>(count - 1));
  const std::int64_t numerator = std::int64_t{(1 << 30) + 1} << k;
  const std::int64_t multiplier = noted(numerator / count, "divide", "{} / {}", numerator, count);
  return {truncate_to<Int32>(multiplier), 30 + k};
}

}  // namespace tosaref
