// VARIABLE: declares a variable.
//
// The tensor's data is the initial value. Files may leave this operator out, and the variable then
// exists from the start.

#include "ops/variable/access.h"

namespace tosaref::ops::VARIABLE {
namespace {

Shapes check(Check& op) {
  check_variable_access(op, op.input("variable"), op.input("variable"));
  return {};
}

void loops(Call& op) { op.context.declare(op.input("variable").value()); }

}  // namespace

Operator define() {
  return {
      .family = Family::variable,
      .operation = Operation::declare,
      .inputs = {variable_argument("in_t")},
      .columns = {"in_t"},
      .rows =
          {
              row<Int8>(loops, pro_int | ext_variable),
              row<Fp16>(loops, pro_fp | ext_variable),
              row<Fp32>(loops, pro_fp | ext_variable),
          },
      .rules = {variable_declared},
      .check = check,
  };
}

}  // namespace tosaref::ops::VARIABLE
