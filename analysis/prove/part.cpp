#include "analysis/prove/part.h"

#include <algorithm>

namespace tosaref {

std::vector<bool> values_behind(const CheckedGraph& checked, const std::vector<ValueId>& values) {
  const Region& main = checked.graph.regions.front();
  std::vector<bool> is_behind(main.values.size());
  for (const ValueId id : values) is_behind[id] = true;
  const std::vector<NodeId>& order = checked.regions.front().flow.order;
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Node& node = main.nodes[*id];
    if (std::ranges::none_of(node.outputs, [&](ValueId output) { return is_behind[output]; }))
      continue;
    for (const ValueId input : node.inputs) is_behind[input] = true;
  }
  return is_behind;
}

Graph part_for(const CheckedGraph& checked, NodePlace& place) {
  Graph graph = checked.graph;
  Region& main = graph.regions.front();
  if (place.region > 0 || !checked.variables.all.empty() || main.nodes[place.node].outputs.empty())
    return graph;
  main.outputs = main.nodes[place.node].outputs;
  const std::vector<bool> is_needed = values_behind(checked, main.outputs);
  std::vector<Node> kept;
  const NodeId old = place.node;
  for (NodeId id = 0; id < std::ssize(main.nodes); ++id) {
    if (id == old) place.node = static_cast<NodeId>(kept.size());
    if (std::ranges::any_of(main.nodes[id].outputs, [&](ValueId each) { return is_needed[each]; }))
      kept.push_back(std::move(main.nodes[id]));
  }
  main.nodes = std::move(kept);
  return graph;
}

}  // namespace tosaref
