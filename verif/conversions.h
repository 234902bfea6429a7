// The specification's rules for a number in another float format, which no compliance mode has.
#pragma once

#include "quant/number_format.h"

namespace tosaref {

struct ElementCheck {
  bool passes;
  double bound = 0;
};

/// CAST between floats: rounded to nearest or towards zero, with its sign, and without saturation.
ElementCheck check_conversion(const NumberFormat& format, double result, double input);

/// The value in tosa_reference_check_scale. `reference` has been divided by the device's own scale.
ElementCheck check_scaled_value(const NumberFormat& format, double value, double reference,
                                double ulps);

}  // namespace tosaref
