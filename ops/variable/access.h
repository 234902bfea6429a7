#pragma once

// In a file, a variable is a tensor with a flag, and it stands where the specification has a name:
// as VARIABLE_READ's input and as VARIABLE_WRITE's output.

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule variable_declared{
    "variable_declared", REQUIRE{"variable_tensor != NULL", Hazard::undeclared_variable},
    "a tensor that the file marks as a variable. If it has a VARIABLE, that runs first"};
inline constexpr Rule variable_matches{
    "variable_matches", REQUIRE{"variable_tensor has the value's shape and type", Hazard::none},
    "a value with the variable's type and shape"};
inline constexpr Rule variable_written{
    "variable_written", REQUIRE{"variable_tensor.is_written", Hazard::unwritten_variable},
    "an initial value or an earlier write; tosa_reference_model "
    "--initialize_variable_tensor_from_numpy=1 starts such a "
    "variable from a file, or from zero"};

/// The types that a variable may have, and what a device needs for each.
inline const Rows& variable_rows() { return find_operator(Op::VARIABLE)->rows; }

inline void check_variable_access(Check& op, const Operand& variable, const Operand& value) {
  if (!variable.value().is_variable) {
    op.fail(variable_declared, "{} is an ordinary tensor", quote(variable.value().name));
  }
  if (variable.type() != value.type()) {
    op.fail(variable_matches, "{} is {}, and the value is {}", quote(variable.value().name),
            variable.type(), value.type());
  }
}

inline void require_readable(const Call& op, const Operand& variable) {
  const Value& value = variable.value();
  if (!value.is_variable) return;
  const VariableStatus status = op.context.status_of(value);
  if (!status.exists) fail(variable_declared, "{} is read before its VARIABLE", quote(value.name));
  if (!status.is_written && !op.context.assumes_zeros_in(value))
    fail(variable_written, "{} is read before anything is written to it", quote(value.name));
}

inline void require_writable(const Call& op, const Operand& variable) {
  const Value& value = variable.value();
  if (value.is_variable && !op.context.status_of(value).is_seen)
    fail(variable_declared, "{} is written before its VARIABLE has run", quote(value.name));
}

}  // namespace tosaref
