#pragma once

#include "core/dtype.h"

namespace tosaref {

/// The range and the precision of an element type, for code that is not a template on it.
struct NumberFormat {
  double lowest;
  double highest;  ///< of a float: the specification's normal_max

  // Floats only.
  int fraction_bits = 0;  ///< normal_frac
  double normal_min = 0;

  /// fp16, bf16 and fp32 may treat a subnormal as zero. fp8 may not.
  bool may_flush = false;
  bool has_infinity = false;
  bool has_nan = false;
  bool is_fixed_point = false;  ///< mxint8, whose ULP is `normal_min` everywhere

  /// tosa_reference_ulp: the distance between neighbours around the value. 0 for a zero.
  [[nodiscard]] double ulp(double value) const;

  /// calcAbsErrorBound: `factor` times the precision of `magnitude`, and at least `lower_bound`
  /// times that of 1. A `divisor` of 2 counts only half of the fraction's bits.
  [[nodiscard]] double error_bound(double magnitude, double factor, double lower_bound = 0,
                                   double divisor = 1) const;
};

/// For a block-scaled type, that of its values.
NumberFormat format_of(DType dtype);

}  // namespace tosaref
