#include "ops/node_operands.h"

namespace tosaref {

NodeOperands::NodeOperands(const Region& region, const Node& node) : node_(node) {
  operands_.reserve(node.inputs.size() + node.outputs.size());
  for (const ValueId id : node.inputs) operands_.emplace_back(region.values[id], nullptr);
  for (const ValueId id : node.outputs) operands_.emplace_back(region.values[id], nullptr);
}

NodeOperands::NodeOperands(const Region& region, const Node& node,
                           std::span<std::byte* const> addresses)
    : NodeOperands(region, node) {
  for (Index i : range(std::ssize(node.inputs))) give(i, addresses[node.inputs[i]]);
}

NodeOperands::NodeOperands(const Region& region, const Node& node,
                           const std::vector<Tensor>& inputs)
    : NodeOperands(region, node) {
  for (Index i : range(std::ssize(node.inputs))) give(i, inputs[i].data.data());
}

NodeOperands NodeOperands::with_constants(const Region& region, const Node& node) {
  NodeOperands operands(region, node);
  for (Index i : range(std::ssize(node.inputs)))
    operands.give(i, region.values[node.inputs[i]].data.data());
  return operands;
}

Arguments NodeOperands::arguments() const {
  const std::span all(operands_);
  return {*find_operator(node_.op), node_, all.first(node_.inputs.size()),
          all.last(node_.outputs.size())};
}

}  // namespace tosaref
