#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "core/dtype.h"

namespace tosaref {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// The numbers from `least` to `most`, which may be infinite, and perhaps NaN. An interval that has
/// 0 has both zeros. It starts empty.
struct Interval {
  static Interval only(double number) {
    return std::isnan(number) ? Interval{0, 0, true} : Interval{number, number};
  }

  [[nodiscard]] bool is_empty() const { return least > most; }
  [[nodiscard]] bool is_single() const { return least == most && !has_nan; }
  [[nodiscard]] bool has(double number) const {
    return std::isnan(number) ? has_nan : least <= number && number <= most;
  }
  [[nodiscard]] bool covers(const Interval& other) const {
    return least <= other.least && other.most <= most && (has_nan || !other.has_nan);
  }
  [[nodiscard]] double magnitude() const { return std::max(-least, most); }
  [[nodiscard]] Interval absolute() const { return {std::max({least, -most, 0.0}), magnitude()}; }

  /// Grows to cover the other too.
  Interval& operator|=(const Interval& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
    has_nan |= other.has_nan;
    return *this;
  }
  friend Interval operator|(Interval a, const Interval& b) { return a |= b; }
  // These two round to nearest.
  friend Interval operator+(const Interval& a, const Interval& b) {
    return {a.least + b.least, a.most + b.most, a.has_nan || b.has_nan};
  }
  friend Interval operator-(const Interval& a, const Interval& b) {
    return a + Interval{-b.most, -b.least, b.has_nan};
  }
  bool operator==(const Interval&) const = default;

  double least = unbounded;
  double most = -unbounded;
  bool has_nan = false;
};

/// All that an element of the type can be.
Interval whole_range(DType dtype);

/// What a signed integer of so many bits can be.
Interval signed_range(int bits);

/// The fewest bits of a signed integer that hold the interval.
int bits_for(const Interval& integers);

/// The part within `limits`, or the nearest limit if there is none.
Interval clipped(const Interval& interval, const Interval& limits);

/// From 2^53 on a double has rounded the integer that it stands for, so such an end moves outwards.
Interval outwards(Interval integers);

/// Such as "[-128, 127]" or "[0, inf] or NaN".
std::string to_string(const Interval& interval);

}  // namespace tosaref
