#include "ops/node.h"

namespace tosaref {

std::vector<std::string_view> regions_run_by(const Node& node) {
  std::vector<std::string_view> names;
  if (!is_control_flow(node.op)) return names;
  for (const AttributeUse& use : find_operator(node.op)->attributes) {
    visit_attribute(node.attributes(), use.name, [&]<class T>(const T& name) {
      if constexpr (std::is_same_v<T, std::string>) names.emplace_back(name);
    });
  }
  return names;
}

std::vector<const Value*> computed_values(const Region& region) {
  std::vector<const Value*> values;
  for (const Node& node : region.nodes) {
    if (is_constant_node(node.op)) continue;
    for (const ValueId id : node.outputs) values.push_back(&region.values[id]);
  }
  return values;
}

ValueId input_with(const Node& node, Role role) {
  const auto& arguments = find_operator(node.op)->inputs;
  return node.inputs.at(std::ranges::find(arguments, role, &Argument::role) - arguments.begin());
}

Op operator_under_test(const Graph& graph) {
  if (graph.regions.empty()) return Op::UNKNOWN;
  Op found = Op::UNKNOWN;
  for (const Node& node : graph.regions.front().nodes) {
    if (is_constant_node(node.op)) continue;
    if (found != Op::UNKNOWN) return Op::UNKNOWN;
    found = node.op;
  }
  return found;
}

}  // namespace tosaref
