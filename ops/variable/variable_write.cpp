// VARIABLE_WRITE: replaces the contents of a variable.

#include "ops/common/movement.h"
#include "ops/variable/access.h"

namespace tosaref::ops::VARIABLE_WRITE {
namespace {

Shapes check(Check& op) {
  check_variable_access(op, op.output(), op.input("input1"));
  return {};
}

}  // namespace

Operator define() {
  return {
      .family = Family::variable,
      .operation = Operation::copy,
      .inputs = {{"input1", "in_t"}},
      .outputs = {variable_argument()},
      .columns = {"in_t"},
      .rows =
          {
              row<Int8>(copy_input, pro_int | ext_variable),
              row<Fp16>(copy_input, pro_fp | ext_variable),
              row<Fp32>(copy_input, pro_fp | ext_variable),
          },
      .rules = {variable_declared, variable_matches},
      .check = check,
  };
}

}  // namespace tosaref::ops::VARIABLE_WRITE
