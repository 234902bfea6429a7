// The limits of control flow, variables and custom operators.

#include "conformance/catalogue/boundary.h"
#include "conformance/catalogue/draw.h"
#include "core/region_builder.h"

namespace tosaref {
namespace {

using S = Sketch;

/// The subgraph that a plain sketch runs: then_graph or body_graph.
Region& taken_subgraph(Sketch& sketch) {
  return sketch.subgraphs[sketch.is(Operation::branch) ? 0 : 1];
}

/// Wraps that subgraph in more operators of the sketch's kind, until there are `depth`.
void nest(Sketch& sketch, Index depth) {
  const bool is_loop = sketch.is(Operation::loop);
  Attributes attributes = sketch.attributes;
  std::string& outer = is_loop ? sketch.attributes.body_graph : sketch.attributes.then_graph;
  for (Index level : range(1, depth)) {
    RegionBuilder wrapper(fmt::format("level-{}", depth - level));
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    if (!is_loop) inputs.push_back(wrapper.constant(sketch["condition"]));
    for (const Sketch::Slot& slot : sketch.outputs) {
      inputs.push_back(wrapper.input(slot.type));
      wrapper.output(outputs.emplace_back(wrapper.declare(slot.type)));
    }
    (is_loop ? attributes.body_graph : attributes.then_graph) = outer;
    wrapper.connect(sketch.op, inputs, outputs, attributes);
    outer = wrapper.region.name;
    sketch.subgraphs.push_back(wrapper.region);
  }
}

void widen_condition(Sketch& sketch, Index over) {
  if (sketch.is(Operation::branch)) return Sketch::set(sketch["condition"], {1, 1 + over});
  Sketch::set(sketch.inputs[0], {1, 1 + over});
  fit_subgraphs(sketch);
}

Sketch::Slot& variable_of(Sketch& sketch) {
  return (sketch.definition().gives(Role::variable) ? sketch.outputs : sketch.inputs).front();
}

void leave_unwritten(Sketch& sketch, Index over) {
  // IDENTITY reads a variable when it has VARIABLE_READ's attribute table.
  sketch.attribute_table = Op::VARIABLE_READ;
  sketch.inputs[0].source = Sketch::Slot::variable;
  if (over == 1) sketch.inputs[0].data = {};
}

bool accesses_variable(const Operator& definition) { return definition.is(Operation::copy); }

void access_before_declaration(Sketch& sketch, Index over) {
  if (!sketch.is(Family::variable)) {
    sketch.attribute_table = Op::VARIABLE_READ;
    sketch.inputs[0].source = Sketch::Slot::variable;
  }
  sketch.declaration = over == 1 ? Sketch::declared_after : Sketch::declared_before;
}

void stitch_floats_precisely(Sketch& sketch, Index over) {
  sketch.options.precise = over == 1;
  sketch.inputs[2].type.dtype = sketch.inputs[3].type.dtype = sketch.outputs[0].type.dtype =
      DType::Fp32;
}

}  // namespace

const std::vector<Boundary>& control_boundaries() {
  static const std::vector<Boundary> table{
      {"subgraph_exists", [](S& s, Index over) { taken_subgraph(s).name.append(over, '2'); }},
      {"subgraph_inputs_match",
       [](S& s, Index over) {
         Region& region = taken_subgraph(s);
         if (over == 0) return;
         region.inputs.push_back(static_cast<ValueId>(region.values.size()));
         region.values.push_back({.name = "extra", .type = {DType::Int32}});
       }},
      {"subgraph_outputs_match",
       [](S& s, Index over) { taken_subgraph(s).outputs.resize(s.outputs.size() - over); }},
      {"lists_match", [](S& s, Index over) { s.outputs[1].type.shape[0] += over; }},
      {"condition_is_one_bool", widen_condition},
      {"nesting_within_level", [](S& s, Index over) { nest(s, level_8k.max_nesting + over); }},
      {"nesting_within_limit",
       [](S& s, Index over) { nest(s, (s.options.limits.nesting = 2) + over); }},
      {"iterations_within_limit", [](S& s, Index over) { s.options.limits.iterations = 3 - over; }},

      {"variable_declared",
       [](S& s, Index over) {
         variable_of(s).source = over == 1 ? S::Slot::ordinary : S::Slot::variable;
       },
       any_with<Family::variable>},
      {"variable_declared", access_before_declaration, accesses_variable, {DType::Int8}},
      {"variable_matches", [](S& s, Index over) { s.outputs[0].type.shape[0] += over; }},
      {"variable_written", leave_unwritten, {}, {DType::Int8}},

      {"plugin_loaded", [](S& s, Index over) { s.attributes.operator_name.append(over, '2'); }},
      {"precise_mode_off", stitch_floats_precisely},
      {"plugin_accepts_arguments", [](S& s, Index over) { s.outputs[0].type.shape[1] += over; }},
      {"plugin_accepts_values",
       [](S& s, Index over) { store_number(s.inputs[0], 0, past(2, over)); }},
  };
  return table;
}

}  // namespace tosaref
