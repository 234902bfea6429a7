#pragma once

#include "core/diagnostic.h"
#include "quant/convert.h"

namespace tosaref {

inline constexpr Rule shift_within_width{Verdict::unpredictable, "shift_within_width",
                                         "a shift from 0 to the type's width in bits - 1"};

template <class T>
void require_shift_within_width(T value, T shift) {
  if (shift < 0 || shift >= width_of<T>) {
    fail(shift_within_width, "{} {} shifted by {}", dtype_of<T>, value_of(value), value_of(shift));
  }
}

}  // namespace tosaref
