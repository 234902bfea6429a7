#include "verif/conversions.h"

#include <algorithm>
#include <cmath>

#include "verif/judgement.h"

namespace tosaref {

ElementCheck check_conversion(const NumberFormat& format, double result, double input) {
  if (std::isnan(input)) return {std::isnan(result)};
  const double wanted = std::fabs(input);
  const double found = std::fabs(result);
  const bool has_its_sign = std::signbit(result) == std::signbit(input);
  if (!std::isfinite(result)) {
    const bool is_overflow =
        format.has_infinity ? std::isinf(result) && has_its_sign : std::isnan(result);
    return {is_overflow && wanted >= format.highest + format.ulp(format.highest) / 2};
  }

  // Past the range, this leaves the largest number only to an input that rounds towards zero to it.
  const double ulp = format.ulp(std::min(wanted, format.highest));
  const double bound = found < wanted ? ulp : ulp / 2;
  const bool is_near =
      wanted > format.highest ? wanted - found < ulp : std::fabs(found - wanted) <= bound;
  const bool is_flushed = found == 0 && format.may_flush && wanted - ulp < format.normal_min;
  return {has_its_sign && (is_near || is_flushed), bound};
}

ElementCheck check_scaled_value(const NumberFormat& format, double value, double reference,
                                double ulps) {
  // Nothing saturates here: under a scale that is too small, no value is near enough.
  const double bound = ulps * format.ulp(std::min(std::fabs(reference), format.highest));
  return {error_of(value, reference) <= bound, bound};
}

}  // namespace tosaref
