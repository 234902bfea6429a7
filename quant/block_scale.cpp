#include "quant/block_scale.h"

#include "quant/number_format.h"

namespace tosaref {

double block_limit(DType value_type) {
  // Half an ULP above the largest value. That tie rounds down in fp8e4m3, and up in the others.
  const NumberFormat values = format_of(value_type);
  const double tie = values.highest + values.ulp(values.highest) / 2;
  return value_type == DType::Fp8E4M3 ? std::nextafter(tie, 2 * tie) : tie;
}

double calc_block_scale(std::span<const double> block, DType value_type) {
  const NumberFormat scales = format_of(DType::Fp8UE8M0);
  double largest = 0;
  for (const double each : block) {
    if (!std::isfinite(each)) return std::numeric_limits<double>::quiet_NaN();
    largest = std::max(largest, std::fabs(each));
  }
  if (largest == 0) return scales.normal_min;

  const double limit = block_limit(value_type);
  const double guess = std::ldexp(1.0, std::ilogb(largest) - std::ilogb(limit));
  const bool fits = largest / guess < limit;
  const double scale = std::clamp(fits ? guess : 2 * guess, scales.normal_min, scales.highest);
  noted(static_cast<float>(scale), "scale", "brings the largest, {}, within {}", largest,
        static_cast<float>(limit));
  return scale;
}

}  // namespace tosaref
