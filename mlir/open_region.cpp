#include "mlir/open_region.h"

#include "ops/node.h"

namespace tosaref::mlir {

std::string TensorNames::claim(const std::string& wanted) {
  std::string name = wanted;
  while (!taken_.insert(name).second) name = fmt::format("{}-{}", wanted, ++renamed_);
  return name;
}

ValueId OpenRegion::add_value(Value value) {
  region.values.push_back(std::move(value));
  return static_cast<ValueId>(region.values.size() - 1);
}

ValueId OpenRegion::variable_like(const Value& declaration) {
  const auto found = variables_.find(declaration.name);
  return found != variables_.end() ? found->second
                                   : variables_[declaration.name] = add_value(declaration);
}

ValueId OpenRegion::local(OpenRegion& owner, ValueId id) {
  if (&owner == this) return id;
  const ValueId wanted = outer_->local(owner, id);
  // With a stack of its own, since shape operators can form a chain of any length.
  std::vector<ValueId> waiting{wanted};
  while (!waiting.empty()) {
    const ValueId next = waiting.back();
    const std::size_t before = waiting.size();
    if (const auto maker = outer_->remade_by_.find(next); maker != outer_->remade_by_.end()) {
      for (const ValueId input : outer_->region.nodes[maker->second].inputs) {
        if (!inner_of_.contains(input)) waiting.push_back(input);
      }
    }
    if (waiting.size() > before) continue;
    waiting.pop_back();
    if (!inner_of_.contains(next)) inner_of_.emplace(next, take_in(next));
  }
  return inner_of_.at(wanted);
}

ValueId OpenRegion::take_in(ValueId outer_id) {
  Value value = outer_->region.values[outer_id];
  value.name = names_.claim(value.name);
  const ValueId id = add_value(std::move(value));
  const auto maker = outer_->remade_by_.find(outer_id);
  if (maker == outer_->remade_by_.end()) {
    captured.push_back(outer_id);
    return id;
  }
  remade_by_[id] = static_cast<NodeId>(region.nodes.size());
  Node& node = region.nodes.emplace_back(outer_->region.nodes[maker->second]);
  for (ValueId& input : node.inputs) input = inner_of_.at(input);
  node.outputs = {id};
  return id;
}

void OpenRegion::finish_nodes(NodeId first, const std::shared_ptr<const SourceLine>& line) {
  for (NodeId id = first; id < std::ssize(region.nodes); ++id) {
    Node& node = region.nodes[id];
    node.source = line;
    for (const ValueId output : node.outputs) {
      Value& value = region.values[output];
      if (!value.source) {
        value.name = names_.claim(value.name);
        value.source = line;
      }
      if (node.outputs.size() == 1 && (is_constant_node(node.op) || is_of(node.op, Family::shape) ||
                                       is_of(node.op, Operation::measure)))
        remade_by_[output] = id;
    }
  }
}

}  // namespace tosaref::mlir
