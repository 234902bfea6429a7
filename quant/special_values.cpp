#include "quant/special_values.h"

#include <cmath>
#include <limits>

#include "quant/number_format.h"

namespace tosaref {

std::vector<double> special_values(DType dtype) {
  if (dtype == DType::Bool) return {0, 1};
  const NumberFormat format = format_of(dtype);
  const double highest = format.highest;
  if (!is_floating_point(dtype)) {
    const double half = std::ceil(highest / 2);
    return {0, 1, -1, 2, -2, half, -half, highest - 1, highest, format.lowest + 1, format.lowest};
  }

  if (dtype == DType::Fp8UE8M0)
    return {std::nan(""), format.lowest, 2 * format.lowest, 0x1p-15, 0.5, 1, 2, 0x1p15,
            highest / 2,  highest};
  const double step = format.ulp(1);
  std::vector<double> values{std::numeric_limits<double>::quiet_NaN()};
  for (const double magnitude : {0.0, format.normal_min * step, format.normal_min * (1 - step),
                                 format.normal_min, 0.5, 1 - step / 2, 1.0, 1 + step, 2.5, 128.0,
                                 highest, std::numeric_limits<double>::infinity()}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

}  // namespace tosaref
