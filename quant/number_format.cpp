#include "quant/number_format.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "quant/maths.h"
#include "quant/types.h"

namespace tosaref {

double NumberFormat::ulp(double value) const {
  if (is_fixed_point) return normal_min;
  if (!std::isnormal(value)) return 0;
  return std::ldexp(std::max(std::ldexp(1.0, std::ilogb(value)), normal_min), -fraction_bits);
}

double NumberFormat::error_bound(double magnitude, double factor, double lower_bound,
                                 double divisor) const {
  if (!std::isfinite(factor) && magnitude == 0) return 0;
  double value = std::max(std::fabs(magnitude), normal_min);
  if (lower_bound > 0) value = std::max(lower_bound / factor, value);
  // Half of an odd count of bits is not rounded, as in Arm's verifier.
  const double precision =
      divisor == 1 ? std::ldexp(1.0, -fraction_bits) : maths::pow(2, -fraction_bits / divisor);
  return precision * value * factor;
}

NumberFormat format_of(DType dtype) {
  return with_element_type(dtype, []<class T>() -> NumberFormat {
    if constexpr (has_scale<T>) {
      return format_of(dtype_of<typename T::Value>);
    } else if constexpr (std::is_floating_point_v<T>) {
      using Limits = std::numeric_limits<T>;
      return {Limits::lowest(), Limits::max(), Limits::digits - 1, Limits::min(), true, true, true};
    } else if constexpr (std::is_same_v<T, MxInt8>) {
      return {.lowest = -2, .highest = 2 - T::unit, .normal_min = T::unit, .is_fixed_point = true};
    } else if constexpr (std::is_same_v<T, Fp8UE8M0>) {
      return {.lowest = 0x1p-127, .highest = 0x1p127, .normal_min = 0x1p-127, .has_nan = true};
    } else if constexpr (is_float<T>) {
      const double highest = T{T::largest_finite}.to_float();
      return {-highest,     highest,         T::fraction_bits, std::ldexp(1.0, T::min_exponent),
              T::width > 8, T::has_infinity, T::has_nan};
    } else {
      return {static_cast<double>(minimum<T>), static_cast<double>(maximum<T>)};
    }
  });
}

}  // namespace tosaref
