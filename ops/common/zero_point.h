#pragma once

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule zero_point_only_for_int8{"zero_point_only_for_int8",
                                               ERROR_IF{"type != i8_t && zero point != 0"},
                                               "a zero point of 0 for every type but int8"};

inline LegalValues zero_unless_int8(const Arguments& /*op*/, const Operand& zero_point) {
  return zero_point.dtype() == DType::Int8 ? LegalValues{} : LegalValues{0, 0};
}

inline constexpr Legal legal_zero_point{"0, unless it is an int8", zero_unless_int8};

constexpr Argument zero_point_argument(std::string_view name, ElementType type, Role role) {
  return constant_scalar(name, type, role, &legal_zero_point);
}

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
