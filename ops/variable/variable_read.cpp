// VARIABLE_READ: a copy of what a variable holds now.

#include "ops/variable/access.h"

namespace tosaref::ops::VARIABLE_READ {
namespace {

Shapes check(Check& op) {
  check_variable_access(op, op.input("variable"), op.output());
  return {};
}

void loops(Call& op) {
  require_readable(op, op.input("variable"));
  op.output().assign(op.input("variable"));
}

}  // namespace

Operator define() {
  return {
      .family = Family::variable,
      .operation = Operation::copy,
      .inputs = {variable_argument()},
      .outputs = {{"output1", "out_t"}},
      .columns = {"out_t"},
      .rows =
          {
              row<Int8>(loops, pro_int | ext_variable),
              row<Fp16>(loops, pro_fp | ext_variable),
              row<Fp32>(loops, pro_fp | ext_variable),
          },
      .rules = {variable_declared, variable_matches, variable_written},
      .check = check,
  };
}

}  // namespace tosaref::ops::VARIABLE_READ
