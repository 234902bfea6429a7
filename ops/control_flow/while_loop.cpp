// WHILE_LOOP: passes a list of tensors through body_graph for as long as cond_graph gives true for
// it.

#include "ops/control_flow/subgraph.h"

namespace tosaref::ops::WHILE_LOOP {
namespace {

constexpr Rule lists_match{
    "lists_match", ERROR_IF{"tensor_list_shape(input_list) != tensor_list_shape(output_list)"},
    "outputs with the number, types and shapes of the inputs"};
constexpr Rule iterations_within_limit{
    Verdict::not_run, "iterations_within_limit",
    "a loop that ends sooner, or a higher --max_iterations (0 means no limit)"};

Shapes check(Check& op) {
  if (types_of(op.inputs) != types_of(op.outputs)) {
    op.fail(lists_match, "inputs {} and outputs {}", to_string(types_of(op.inputs)),
            to_string(types_of(op.outputs)));
  }
  if (const Region* test = check_subgraph(op, op.attributes.cond_graph, op.inputs)) {
    const TypeList given = types_of(*test, test->outputs);
    if (given.size() != 1 || given[0].dtype != DType::Bool || given[0].shape.checked_count() != 1) {
      op.fail(condition_is_one_bool, "{} gives {}", quote(test->name), to_string(given));
    }
  }
  if (const Region* body = check_subgraph(op, op.attributes.body_graph, op.inputs)) {
    check_subgraph_outputs(op, *body);
  }
  return {};
}

bool condition_holds(Call& op, std::span<const Operand> list) {
  const Value result{.type = {DType::Bool, {}}};
  Bool condition = false;
  const Operand output(result, reinterpret_cast<std::byte*>(&condition));
  op.context.run_region(op.attributes.cond_graph, list, {&output, 1});
  return condition;
}

void loops(Call& op) {
  require_room_to_nest(op);
  const Index limit = op.context.environment().limits().iterations;
  // The outputs hold the current list.
  for (Index i : range(std::ssize(op.outputs))) op.outputs[i].assign(op.inputs[i]);
  for (Index done = 0; condition_holds(op, op.outputs); ++done) {
    if (limit > 0 && done == limit) {
      fail(iterations_within_limit, "the condition still holds after {}",
           counted(done, "iteration"));
    }
    op.context.advance_by_region(op.attributes.body_graph, op.outputs);
  }
}

}  // namespace

Operator define() {
  return {
      .family = Family::control,
      .operation = Operation::loop,
      .inputs = {tensor_list("input_list")},
      .attributes = {"cond_graph", "body_graph"},
      .outputs = {tensor_list("output_list")},
      .rows = {row(loops, ext_controlflow)},
      .rules = {lists_match, subgraph_exists, subgraph_inputs_match, subgraph_outputs_match,
                condition_is_one_bool, nesting_within_level, nesting_within_limit,
                iterations_within_limit},
      .check = check,
  };
}

}  // namespace tosaref::ops::WHILE_LOOP
