#pragma once

#include "core/diagnostic.h"
#include "ops/operator.h"
#include "quant/convert.h"

namespace tosaref {

inline constexpr Rule shift_within_width{
    "shift_within_width",
    REQUIRE{"0 <= value2 && value2 < width of in_out_t", Hazard::illegal_value},
    "a shift from 0 to the type's width in bits - 1"};

inline LegalValues below_width(const Arguments& /*op*/, const Operand& shift) {
  return {0, bit_width(shift.dtype()) - 1.0};
}

inline constexpr Legal legal_shift_amounts{"0 to the type's width - 1", below_width};
inline constexpr Argument shift_amount_argument{"input2", "in_out_t", any_rank, Role::shift_amount,
                                                &legal_shift_amounts};

template <class T>
void require_shift_within_width(T value, T shift) {
  if (shift < 0 || shift >= width_of<T>) {
    fail(shift_within_width, "{} {} shifted by {}", dtype_of<T>, value_of(value), value_of(shift));
  }
}

}  // namespace tosaref
