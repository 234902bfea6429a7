#include "quant/rounding.h"

#include <bit>
#include <cmath>
#include <limits>

#include "quant/number_format.h"

namespace tosaref {

Rounder::Rounder(FloatFormat format, FloatRounding rounding, SumPath::Overflow overflow,
                 bool flushes)
    : fraction_bits(format.fraction_bits), rounding(rounding), flushes(flushes) {
  const int most_exponent = (1 << (format.exponent_bits - 1)) - 1;
  normal_min = std::ldexp(1, 1 - most_exponent);
  largest = std::ldexp(2 - std::ldexp(1, -fraction_bits), most_exponent);
  const auto limit = [&](FloatRounding inwards) {
    const bool stays_finite = overflow == SumPath::Overflow::saturate ||
                              (overflow == SumPath::Overflow::ieee &&
                               (rounding == FloatRounding::toward_zero || rounding == inwards));
    return stays_finite ? largest : std::numeric_limits<double>::infinity();
  };
  above = limit(FloatRounding::down);
  below = -limit(FloatRounding::up);
}

Rounder::Rounder(DType dtype, FloatRounding rounding, bool flushes)
    : Rounder(float_format_of(dtype), rounding, SumPath::Overflow::ieee, flushes) {
  const NumberFormat format = format_of(dtype);
  if (format.has_infinity) return;
  largest = format.highest;
  if (std::isfinite(above)) above = largest;
  if (std::isfinite(below)) below = -largest;
}

double Rounder::operator()(double value) const {
  if (value == 0 || !std::isfinite(value)) return value;
  const int last_place = std::ilogb(std::max(std::fabs(value), normal_min)) - fraction_bits;
  const double rounded =
      std::ldexp(round_to_integer(std::ldexp(value, -last_place), rounding), last_place);
  if (std::fabs(rounded) > largest) return value > 0 ? above : below;
  return flushes && std::fabs(rounded) < normal_min ? std::copysign(0, value) : rounded;
}

double round_to_integer(double value, FloatRounding rounding) {
  switch (rounding) {
    case FloatRounding::nearest_even: return std::rint(value);
    case FloatRounding::toward_zero: return std::trunc(value);
    case FloatRounding::nearest_away: return std::round(value);
    case FloatRounding::up: return std::ceil(value);
    case FloatRounding::down: break;
  }
  return std::floor(value);
}

double sum_rounded_to_odd(double a, double b, FloatRounding rounding) {
  const double sum = a + b;
  // Terms that cancel give +0, but -0 when rounding down.
  if (sum == 0)
    return rounding == FloatRounding::down && (std::signbit(a) || std::signbit(b)) ? -0.0 : sum;
  if (!std::isfinite(sum)) return sum;
  // Knuth's TwoSum finds what the addition has lost.
  const double part_of_b = sum - a;
  const double lost = (a - (sum - part_of_b)) + (b - part_of_b);
  if (lost == 0) return sum;
  const auto truncated =
      std::bit_cast<std::uint64_t>(sum) - (std::signbit(lost) != std::signbit(sum) ? 1 : 0);
  return std::bit_cast<double>(truncated | 1);
}

FloatFormat float_format_of(DType dtype) {
  const int fraction_bits = format_of(dtype).fraction_bits;
  return {bit_width(dtype) - 1 - fraction_bits, fraction_bits};
}

}  // namespace tosaref
