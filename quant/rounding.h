// Rounding to any float format in any direction, for a datapath.
#pragma once

#include "core/datapath.h"

namespace tosaref {

/// How numbers become those of one format.
struct Rounder {
  Rounder(FloatFormat format, FloatRounding rounding,
          SumPath::Overflow overflow = SumPath::Overflow::ieee, bool flushes = false);
  /// To an element type. One without infinities overflows to NaN.
  Rounder(DType dtype, FloatRounding rounding, bool flushes);

  [[nodiscard]] double operator()(double value) const;

  int fraction_bits;
  double normal_min;
  double largest;
  FloatRounding rounding;
  /// What a positive and a negative number beyond the largest become.
  double above;
  double below;
  bool flushes;  ///< a result that is subnormal after rounding
};

/// A whole number near the value.
double round_to_integer(double value, FloatRounding rounding);

/// a + b, with its last bit set if the sum is inexact. Rounding that once more, to 51 bits or
/// fewer, gives what rounding the exact sum would.
double sum_rounded_to_odd(double a, double b, FloatRounding rounding);

/// The IEEE format with the type's range and precision.
FloatFormat float_format_of(DType dtype);

}  // namespace tosaref
