// COND_IF: runs then_graph or else_graph on the input list.

#include "ops/control_flow/subgraph.h"

namespace tosaref::ops::COND_IF {
namespace {

Shapes check(Check& op) {
  if (const Operand& condition = op.input("condition"); condition.count() != 1) {
    op.fail(condition_is_one_bool, "the condition is {}", condition.type());
  }
  for (const std::string& name : {op.attributes.then_graph, op.attributes.else_graph}) {
    if (const Region* branch = check_subgraph(op, name, op.inputs.subspan(1))) {
      check_subgraph_outputs(op, *branch);
    }
  }
  return {};
}

void loops(Call& op) {
  require_room_to_nest(op);
  const bool condition = op.input("condition").scalar<Bool>();
  op.context.run_region(condition ? op.attributes.then_graph : op.attributes.else_graph,
                        op.inputs.subspan(1), op.outputs);
}

}  // namespace

Operator define() {
  return {
      .family = Family::control,
      .operation = Operation::branch,
      .inputs = {{"condition", DType::Bool, any_rank, Role::condition}, tensor_list("input_list")},
      .attributes = {"then_graph", "else_graph"},
      .outputs = {tensor_list("output_list")},
      .rows = {row(loops, ext_controlflow)},
      .rules = {subgraph_exists, subgraph_inputs_match, subgraph_outputs_match,
                condition_is_one_bool, nesting_within_level, nesting_within_limit},
      .check = check,
  };
}

}  // namespace tosaref::ops::COND_IF
