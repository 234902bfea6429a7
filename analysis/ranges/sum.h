#pragma once

#include "analysis/interval.h"

namespace tosaref {

/// A sum of terms that each lie anywhere in their interval. Every bound can be reached, if the
/// terms are independent integers.
class Sum {
 public:
  void add(const Interval& term, double times = 1) {
    total_.least += times * term.least;
    total_.most += times * term.most;
    total_.has_nan |= term.has_nan;
    partial_ |= total_;
    terms_ |= term;
    lower_magnitude_ += times * std::fabs(term.least);
    upper_magnitude_ += times * std::fabs(term.most);
    count_ += times;
  }

  /// Of integers.
  [[nodiscard]] Interval total() const { return with_lost_bits(total_); }
  /// Of integers: all that the accumulator holds, from its first 0 to the total.
  [[nodiscard]] Interval partial_sums() const { return with_lost_bits(partial_); }

  /// Of floats that are rounded to the type at every step, and `more_steps` times besides.
  [[nodiscard]] Interval rounded(DType dtype, double more_steps = 0) const;

 private:
  /// Each step of a sum of int64s may have rounded here.
  [[nodiscard]] Interval with_lost_bits(const Interval& sums) const;

  Interval total_{0, 0};
  Interval partial_{0, 0};
  Interval terms_{0, 0};
  double lower_magnitude_ = 0;
  double upper_magnitude_ = 0;
  double count_ = 0;
};

/// The exact products.
inline Interval operator*(const Interval& a, const Interval& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [least, most] = std::minmax({times(a.least, b.least), times(a.least, b.most),
                                          times(a.most, b.least), times(a.most, b.most)});
  return {least, most,
          a.has_nan || b.has_nan || (a.magnitude() == unbounded && b.has(0)) ||
              (b.magnitude() == unbounded && a.has(0))};
}

}  // namespace tosaref
