#pragma once

// Conversions between element types. Each name says what happens to a value that does not fit.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "quant/wide.h"

namespace tosaref {

/// The exact value of an element, as a C++ number that can be computed with: an int64 for an
/// integer, a float for a narrow float, and a double once it is scaled.
template <class T>
auto value_of(T element) {
  if constexpr (std::is_floating_point_v<T>) {
    return element;
  } else if constexpr (std::is_same_v<T, AnyFloat>) {
    return element.value;
  } else if constexpr (has_scale<T>) {
    return double{value_of(element.value)} * value_of(element.scale);
  } else if constexpr (is_float<T>) {
    return element.to_float();
  } else {
    return static_cast<std::int64_t>(element);
  }
}

__extension__ using Int128 = __int128;

/// value_of(), in a type that also holds the sum or the product of two integers.
template <class T>
auto with_headroom(T element) {
  if constexpr (std::is_same_v<T, Int64>) {
    return Int128{element};
  } else {
    return value_of(element);
  }
}

/// The value of an integer whose bits are read as unsigned.
template <class T>
std::uint64_t unsigned_value_of(T element) {
  return value_of(element) & (~std::uint64_t{0} >> (64 - width_of<T>));
}

/// The same in an int64. Only an int64 itself does not fit, and no operator makes that wider.
template <class T>
Int64 zero_extend(T element) {
  return noted(static_cast<Int64>(unsigned_value_of(element)), "extend", "{} as unsigned", element);
}

template <class T>
bool is_nan(T element) {
  if constexpr (is_float<T>) {
    return std::isnan(value_of(element));
  } else {
    return false;
  }
}

/// Rounds once, to nearest with ties to even. Processors disagree on the sign and payload of a NaN,
/// so every NaN becomes the type's one positive quiet NaN.
template <class T, class Number>
T round_to(Number number) {
  static_assert(is_float<T> && std::is_arithmetic_v<Number>);
  T rounded;
  if constexpr (std::is_floating_point_v<T>) {
    // As a branch, the test stays out of a sum's chain of dependencies.
    if (__builtin_expect_with_probability(is_nan(number), false, 1.0))
      return std::numeric_limits<T>::quiet_NaN();
    rounded = static_cast<T>(number);
  } else {
    rounded = T::nearest(static_cast<double>(number));
  }
  return std::is_same_v<T, Number> ? rounded : noted(rounded, "round", "{}", number);
}

/// To the nearest whole number, with halves going to the even one.
template <class Real>
Real round_to_whole(Real value) {
  return noted(std::rint(value), "round", "{} to a whole number", value);
}

/// Converts to a type that holds every value of the element's.
template <class Wide, class T>
Wide widen(T element) {
  static_assert(is_float<Wide> == is_float<T> && sizeof(Wide) >= sizeof(T));
  if constexpr (std::is_same_v<Wide, T>) {
    return element;
  } else if constexpr (is_float<Wide> && !std::is_floating_point_v<Wide>) {
    return round_to<Wide>(value_of(element));
  } else {
    return static_cast<Wide>(value_of(element));
  }
}

/// A finished sum in the output's type. Only floats are ever summed in a wider type.
template <class Out, class Acc>
Out from_accumulator(Acc sum) {
  if constexpr (std::is_same_v<Out, Acc>) {
    return sum;
  } else {
    return round_to<Out>(value_of(sum));
  }
}

template <class T, class Integer>
constexpr bool fits(Integer value) {
  return minimum<T> <= value && value <= maximum<T>;
}

/// Clips to the range of the type.
template <class T>
T saturate_to(std::int64_t value) {
  return static_cast<T>(apply_clip_s(value, minimum<T>, maximum<T>));
}

/// Keeps the low bits.
template <class T>
T truncate_to(std::int64_t value) {
  constexpr int unused_bits = 64 - width_of<T>;
  const auto kept = static_cast<T>(value << unused_bits >> unused_bits);
  return value_of(kept) == value ? kept : noted(kept, "wrap", "the low bits of {}", value);
}

}  // namespace tosaref
