#pragma once

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule zero_point_only_for_int8{Verdict::error, "zero_point_only_for_int8",
                                               "a zero point of 0 for every type but int8"};

/// Of a node that has passed its check, where every other type's is 0.
inline Int8 zero_point(const Call& op, std::string_view name) {
  const Operand& operand = op.input(name);
  return operand.dtype() == DType::Int8 ? operand.scalar<Int8>() : Int8{0};
}

inline void check_zero_point(Check& op, std::string_view name) {
  const Operand& zero_point = op.input(name);
  if (zero_point.dtype() != DType::Int8 && zero_point.is_known() && zero_point.number() != 0) {
    op.fail(zero_point_only_for_int8, "{} is {} for {}", name, zero_point.number(),
            zero_point.dtype())
        .tensor = zero_point.value().name;
  }
}

}  // namespace tosaref
