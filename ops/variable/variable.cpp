// VARIABLE: declares a variable.
//
// The tensor's flag already does that, and its data is the initial value, so files may leave this
// operator out.

#include "ops/variable/access.h"

namespace tosaref::ops::VARIABLE {
namespace {

Shapes check(Check& op) {
  check_variable_access(op, op.input("variable"), op.input("variable"));
  return {};
}

/// A session sets its variables up before the first run.
void loops(Call& /*op*/) {}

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
