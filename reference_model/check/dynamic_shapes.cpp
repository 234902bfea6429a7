#include "reference_model/check/dynamic_shapes.h"

#include <algorithm>

#include "reference_model/check/graph_rules.h"
#include "reference_model/check/input_shapes.h"

namespace tosaref {
namespace {

/// Gives each dynamic target the shape of its source, where that fits.
void pass_shapes(const Region& from, std::span<const ValueId> sources, Region& to,
                 const std::vector<ValueId>& targets) {
  for (Index i : range(std::min(std::ssize(sources), std::ssize(targets)))) {
    const Value& source = from.values[sources[i]];
    Value& target = to.values[targets[i]];
    if (!source.is_dynamic() && !target.is_variable && target.allows(source.type.shape))
      target.resolve(source.type.shape);
  }
}

}  // namespace

bool any_dynamic(const Region& region, const std::vector<ValueId>& ids) {
  return std::ranges::any_of(ids, [&](ValueId id) { return region.values[id].is_dynamic(); });
}

bool pass_shapes_through(CheckedGraph& checked, Region& region, const Node& node,
                         const std::function<void(Region&)>& check_subgraph) {
  const Operator& definition = *find_operator(node.op);
  if (definition.takes(Role::variable) || definition.is(Operation::loop))
    pass_shapes(region, node.inputs, region, node.outputs);

  const bool is_branch = definition.is(Operation::branch);
  const auto arguments = std::span(node.inputs).subspan(is_branch && !node.inputs.empty() ? 1 : 0);
  bool is_resolved = true;
  for (const std::string_view name : regions_run_by(node)) {
    const Region* found = checked.find_region(name);
    if (found == nullptr) continue;
    Region& subgraph = checked.graph.regions[checked.index_of(*found)];
    if (check_subgraph && !checked.regions[checked.index_of(subgraph)].is_checked) {
      pass_shapes(region, arguments, subgraph, subgraph.inputs);
      check_subgraph(subgraph);
    }
    if (is_branch) pass_shapes(subgraph, subgraph.outputs, region, node.outputs);
    // An argument that stays dynamic though the graph's inputs are not has the wrong shape. The
    // operator's rules then report that.
    is_resolved &= any_dynamic(subgraph, subgraph.inputs)
                       ? !has_dynamic_inputs(checked.graph)
                       : !any_dynamic(subgraph, subgraph.outputs);
  }
  return is_resolved;
}

const Value* first_dynamic_value(const CheckedGraph& checked) {
  for (const Region& region : checked.graph.regions) {
    for (const ValueId id : region.inputs) {
      if (region.values[id].is_dynamic()) return &region.values[id];
    }
    for (const NodeId node : checked.regions[checked.index_of(region)].flow.order) {
      for (const ValueId id : region.nodes[node].outputs) {
        if (region.values[id].is_dynamic()) return &region.values[id];
      }
    }
  }
  return nullptr;
}

void check_shapes_resolved(CheckedGraph& checked) {
  // Any other fault may be what has kept a shape dynamic.
  if (!checked.diagnostics.empty() || has_dynamic_inputs(checked.graph)) return;
  if (const Value* value = first_dynamic_value(checked))
    checked.report(*value, diagnose(graph_rules::shape_is_static, "{}", declaration_text(*value)));
}

}  // namespace tosaref
