#include "reference_model/check/variables.h"

#include "ops/node.h"

namespace tosaref {

Variables::Variables(const Graph& graph) {
  for (const Region& region : graph.regions) {
    for (const Value& value : region.values) {
      if (!value.is_variable) continue;
      Named& named = names_.try_emplace(value.name, Named{std::ssize(all)}).first->second;
      if (named.declarations++ == 0) all.push_back(&value);
      const Value*& chosen = all[named.index];
      if (chosen->type == value.type && !chosen->has_data()) chosen = &value;
    }
    declaring_nodes_.resize(all.size());
    for (const Node& node : region.nodes) {
      if (node.inputs.size() != 1 || !region.values[node.inputs[0]].is_variable) continue;
      if (is_of(node.op, Operation::declare))
        ++declaring_nodes_[find(region.values[node.inputs[0]].name)];
    }
  }
}

Index Variables::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? -1 : found->second.index;
}

bool Variables::is_shared(const Value& value) const {
  return value.is_variable && names_.at(value.name).declarations > 1;
}

}  // namespace tosaref
