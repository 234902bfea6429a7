#pragma once

// Minima and maxima. They compare and select, so which of two equal zeros wins is fixed.

#include <limits>

#include "core/attributes.h"
#include "quant/convert.h"

namespace tosaref {

template <class T>
T quiet_nan() {
  return round_to<T>(std::numeric_limits<float>::quiet_NaN());
}

/// The outcome when at least one of the two is a NaN.
template <class T>
T compare_nan(T a, T b, NanMode nan_mode) {
  if (nan_mode == NanMode::PROPAGATE || (is_nan(a) && is_nan(b))) return quiet_nan<T>();
  return is_nan(a) ? b : a;
}

/// Of two equal values, the first.
template <class T>
T apply_max_s(T a, T b, NanMode nan_mode) {
  if constexpr (is_float<T>) {
    if (is_nan(a) || is_nan(b)) return compare_nan(a, b, nan_mode);
  }
  return noted(value_of(a) >= value_of(b) ? a : b, "compare", "max({}, {})", a, b);
}

/// Of two equal values, the second.
template <class T>
T apply_min_s(T a, T b, NanMode nan_mode) {
  if constexpr (is_float<T>) {
    if (is_nan(a) || is_nan(b)) return compare_nan(a, b, nan_mode);
  }
  return noted(value_of(a) < value_of(b) ? a : b, "compare", "min({}, {})", a, b);
}

/// Where a running maximum starts: a value that any element replaces.
template <class T>
T start_of_maximum(NanMode nan_mode) {
  if constexpr (!is_float<T>) {
    return static_cast<T>(minimum<T>);
  } else if (nan_mode == NanMode::IGNORE) {
    return quiet_nan<T>();
  } else if constexpr (std::is_same_v<T, Fp8E4M3>) {
    return {T::sign_bit | T::largest_finite};  // it has no infinity
  } else {
    return round_to<T>(-std::numeric_limits<float>::infinity());
  }
}

/// Where a running minimum starts.
template <class T>
T start_of_minimum(NanMode nan_mode) {
  if constexpr (is_float<T>) {
    return round_to<T>(-value_of(start_of_maximum<T>(nan_mode)));
  } else {
    return static_cast<T>(maximum<T>);
  }
}

}  // namespace tosaref
