#include "debug/reduce/candidate.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "quant/tensor_values.h"
#include "reference_model/check/check.h"

namespace tosaref {

Candidate::Candidate(TestCase test)
    : graph_(std::move(test.graph)), options_(std::move(test.options)) {
  for (Value& value : main().values) {
    value.data = value.elements();
    value.packed.reset();
  }
  for (Index i : range(std::ssize(test.inputs))) set(main().inputs[i], test.inputs[i]);
}

Tensor Candidate::tensor(ValueId id) const {
  return {main().values[id].type, main().values[id].data};
}

void Candidate::set(ValueId id, const Tensor& tensor) {
  main().values[id].type = tensor.type;
  main().values[id].data = tensor.data;
}

std::optional<ValueId> Candidate::operand(const Node& node, Role role) const {
  for (Index i : range(std::ssize(node.inputs))) {
    if (argument_at(find_operator(node.op)->inputs, i, std::ssize(node.inputs)).role == role &&
        is_leaf(node.inputs[i]))
      return node.inputs[i];
  }
  return std::nullopt;
}

Shape Candidate::entries(ValueId id) const {
  const Value& value = main().values[id];
  return {value.data.as<Index>(), value.data.as<Index>() + value.type.shape.count()};
}

TestCase Candidate::test() const {
  TestCase test{graph_, {}, {}, options_};
  for (const ValueId id : main().inputs) {
    test.inputs.push_back(tensor(id));
    test.graph.regions.front().values[id].data = {};
  }
  return test;
}

void Candidate::drop_unused() {
  std::set<ValueId> needed(main().outputs.begin(), main().outputs.end());
  std::vector<Node> nodes;
  for (auto node = main().nodes.rbegin(); node != main().nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, [&](ValueId id) { return needed.contains(id); }))
      continue;
    needed.insert(node->inputs.begin(), node->inputs.end());
    needed.insert(node->outputs.begin(), node->outputs.end());
    nodes.push_back(*node);
  }
  main().nodes.assign(nodes.rbegin(), nodes.rend());
  std::erase_if(main().inputs, [&](ValueId id) { return !needed.contains(id); });

  std::vector<Value> values;
  std::vector<ValueId> renumbered(main().values.size());
  for (const ValueId id : needed) {
    renumbered[id] = static_cast<ValueId>(values.size());
    values.push_back(main().values[id]);
  }
  main().values = std::move(values);
  const auto renumber = [&](std::vector<ValueId>& ids) {
    for (ValueId& id : ids) id = renumbered[id];
  };
  for (Node& node : main().nodes) renumber(node.inputs), renumber(node.outputs);
  renumber(main().inputs);
  renumber(main().outputs);
}

bool Candidate::fit(const Node& node, const Shape& input) {
  const auto change = [&](ValueId id, const Shape& wanted) {
    const bool differs = entries(id) != wanted;
    set(id, shape_of(wanted));
    return differs;
  };
  if (const std::optional<ValueId> id = operand(node, Role::new_shape)) {
    Shape sizes = entries(*id);
    Index rest = input.count();
    for (Index& size : sizes) rest /= size = std::gcd(size, rest);
    if (!sizes.empty()) sizes.back() *= rest;
    return change(*id, sizes);
  }
  const std::optional<ValueId> start_id = operand(node, Role::start);
  const std::optional<ValueId> size_id = operand(node, Role::size);
  if (!start_id || !size_id || !is_of(node.op, Family::movement)) return false;
  Shape start = entries(*start_id);
  Shape size = entries(*size_id);
  for (Index axis : range(std::min({input.rank(), start.rank(), size.rank()}))) {
    size[axis] = std::min(size[axis], input[axis]);
    start[axis] = std::min(start[axis], input[axis] - size[axis]);
  }
  const bool has_moved = change(*start_id, start);
  return change(*size_id, size) || has_moved;
}

bool Candidate::settle() {
  drop_unused();
  for (Index repairs = 0; repairs <= std::ssize(main().nodes); ++repairs) {
    // Each computed tensor is made unranked, so that the check derives its shape anew.
    Graph unranked = test().graph;
    for (const Node& node : main().nodes) {
      if (is_constant_node(node.op) || is_control_flow(node.op) || is_of(node.op, Family::custom))
        continue;
      for (const ValueId id : node.outputs)
        unranked.regions.front().values[id].is_unranked =
            main().values[id].type.dtype != DType::Size;
    }
    const CheckedGraph checked = check_graph(std::move(unranked), options_);
    const std::vector<Value>& derived = checked.graph.regions.front().values;
    if (checked.diagnostics.empty()) {
      for (Index id : range(std::ssize(derived))) main().values[id].type = derived[id].type;
      return check_graph(test().graph, options_).diagnostics.empty();
    }
    const std::optional<Site>& site = checked.diagnostics.front().site;
    if (!site || site->region != main().name) return false;
    const Node& node = main().nodes[site->node];
    if (node.inputs.empty() || !fit(node, derived[node.inputs.front()].type.shape)) return false;
  }
  return false;
}

}  // namespace tosaref
