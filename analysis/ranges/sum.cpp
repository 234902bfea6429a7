#include "analysis/ranges/sum.h"

#include "quant/number_format.h"

namespace tosaref {

Interval Sum::with_lost_bits(const Interval& sums) const {
  const double magnitude = std::max(lower_magnitude_, upper_magnitude_);
  const double lost = magnitude < 0x1p53 ? 0 : std::ceil(std::ldexp(magnitude, -51) * count_);
  return {sums.least - lost, sums.most + lost};
}

Interval Sum::rounded(DType dtype, double more_steps) const {
  const NumberFormat format = format_of(dtype);
  // A rounding loses half an ULP. A whole one also covers a double rounding, and the arithmetic
  // here. Besides the additions, each term is rounded as its two factors and as their product.
  const double steps = count_ + 3 + more_steps;
  const double growth = std::expm1(steps * std::ldexp(1, -format.fraction_bits));
  const double underflow = steps * std::ldexp(format.normal_min, -format.fraction_bits);
  const auto error = [&](double magnitude) {
    return magnitude == 0 ? 0 : magnitude * growth + underflow * (1 + growth);
  };

  Interval result{total_.least - error(lower_magnitude_), total_.most + error(upper_magnitude_),
                  total_.has_nan};
  const double magnitude = std::max(lower_magnitude_, upper_magnitude_);
  if (magnitude + error(magnitude) > format.highest) {
    result = whole_range(dtype);
    // A NaN takes infinities of both signs, or a type that has none.
    result.has_nan =
        total_.has_nan || !format.has_infinity || (terms_.least < 0 && terms_.most > 0);
  }
  if (terms_.least == 0) result.least = std::max(result.least, 0.0);
  if (terms_.most == 0) result.most = std::min(result.most, 0.0);
  return result;
}

}  // namespace tosaref
