#pragma once

// The specification's arithmetic helpers. A float result is rounded once to its own type. An
// integer sum or difference has a REQUIRE that it fits its type.

#include "core/diagnostic.h"
#include "quant/convert.h"

namespace tosaref {

inline constexpr Rule no_overflow{
    "no_overflow",
    REQUIRE{"minimum_s<T>() <= result && result <= maximum_s<T>()", Hazard::overflow},
    "every integer result, partial sums included, fits its type"};

template <class T>
T apply_add_s(T a, T b) {
  const auto sum = with_headroom(a) + value_of(b);
  if constexpr (is_float<T>) {
    return round_to<T>(noted(sum, "add", "{} + {}", a, b));
  } else {
    if (!fits<T>(sum)) {
      fail(no_overflow, "{} + {} = {}, outside {}", value_of(a), value_of(b), sum, dtype_of<T>);
    }
    return noted(static_cast<T>(sum), "add", "{} + {}", a, b);
  }
}

template <class T>
T apply_sub_s(T a, T b) {
  const auto difference = with_headroom(a) - value_of(b);
  if constexpr (is_float<T>) {
    return round_to<T>(noted(difference, "subtract", "{} - {}", a, b));
  } else {
    if (!fits<T>(difference)) {
      fail(no_overflow, "{} - {} = {}, outside {}", value_of(a), value_of(b), difference,
           dtype_of<T>);
    }
    return noted(static_cast<T>(difference), "subtract", "{} - {}", a, b);
  }
}

/// An integer product keeps its low bits.
template <class T>
T apply_mul_s(T a, T b) {
  const auto product = with_headroom(a) * value_of(b);
  if constexpr (is_float<T>) {
    return round_to<T>(noted(product, "multiply", "{} * {}", a, b));
  } else {
    return noted(truncate_to<T>(static_cast<Int64>(product)), "multiply", "{} * {}", a, b);
  }
}

/// Of two value_of()s. An integer quotient is rounded towards zero.
template <class Number>
Number divide(Number a, Number b) {
  return noted(a / b, "divide", "{} / {}", a, b);
}

/// An operand as its accumulator sees it. Only int8 can have a zero point other than 0.
template <class Acc, class T>
Acc without_zero_point(T element, Int8 zero_point) {
  if constexpr (std::is_same_v<T, Int8>) {
    const auto centred = static_cast<Acc>(element - zero_point);
    return zero_point == 0 ? centred : noted(centred, "subtract", "{} - {}", element, zero_point);
  } else if constexpr (std::is_same_v<T, AnyFloat>) {
    return round_to<Acc>(element.value);
  } else {
    return widen<Acc>(element);
  }
}

}  // namespace tosaref
