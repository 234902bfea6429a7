// VARIABLE_WRITE: replaces the contents of a variable.

#include "ops/variable/access.h"

namespace tosaref::ops::VARIABLE_WRITE {
namespace {

Shapes check(Check& op) {
  check_variable_access(op, op.output(), op.input("input1"));
  return {};
}

void loops(Call& op) {
  require_writable(op, op.output());
  op.output().assign(op.input("input1"));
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
              row<Int8>(loops, pro_int | ext_variable),
              row<Fp16>(loops, pro_fp | ext_variable),
              row<Fp32>(loops, pro_fp | ext_variable),
          },
      .rules = {variable_declared, variable_matches},
      .check = check,
  };
}

}  // namespace tosaref::ops::VARIABLE_WRITE
