#include "analysis/stats/tensor_facts.h"

#include "ops/node.h"

namespace tosaref {
namespace {

/// Copies a known zero point to the node's other tensors that must have it too.
void share_coding(const Region& region, const Node& node, std::vector<TensorFacts>& facts) {
  if (node.outputs.empty() || !keeps_coding(*find_operator(node.op))) return;
  std::vector<ValueId> alike = tensors_like_output(region, node, facts);
  alike.push_back(node.outputs.front());
  const auto known = std::ranges::find_if(
      alike, [&](ValueId id) { return facts[id].coding.zero_point.has_value(); });
  for (const ValueId id : alike) {
    if (known != alike.end() && !facts[id].coding.zero_point)
      facts[id].coding = facts[*known].coding;
  }
}

void read_zero_points(const Region& region, const CheckedRegion& checked, const Node& node,
                      std::vector<TensorFacts>& facts) {
  const std::vector<Argument>& arguments = find_operator(node.op)->inputs;
  for (Index i : range(std::ssize(node.inputs))) {
    const Role role = argument_at(arguments, i, std::ssize(node.inputs)).role;
    if (!is_zero_point(role) || !checked.is_known(node.inputs[i])) continue;
    const bool is_output = role == Role::output_zero_point;
    const bool is_unsigned =
        is_output ? node.attributes().output_unsigned : node.attributes().input_unsigned;
    const ValueId id =
        is_output ? node.outputs.front() : node.inputs[role == Role::weight_zero_point];
    const Value& zero_point = region.values[node.inputs[i]];
    if (facts[id].coding.zero_point) continue;
    facts[id].coding = {
        number_at(zero_point.elements().data(), zero_point.type.dtype, 0, is_unsigned),
        is_unsigned};
  }
}

}  // namespace

bool is_narrow_integer(DType dtype) { return dtype == DType::Int8 || dtype == DType::Int16; }

bool keeps_coding(const Operator& definition) {
  return definition.is(Family::movement) || definition.is(Family::indexed) ||
         definition.is(Family::resampling) || definition.is(Family::variable) ||
         definition.is(Operation::maximum) || definition.is(Operation::minimum) ||
         definition.is(Operation::clip) || definition.is(Operation::select);
}

std::vector<ValueId> tensors_like_output(const Region& region, const Node& node,
                                         const std::vector<TensorFacts>& facts) {
  const DType dtype = region.values[node.outputs.front()].type.dtype;
  std::vector<ValueId> alike;
  std::ranges::copy_if(node.inputs, std::back_inserter(alike), [&](ValueId id) {
    return !facts[id].is_fixed && region.values[id].type.dtype == dtype;
  });
  return alike;
}

bool is_layer(const Node& node, const std::vector<TensorFacts>& facts) {
  return !node.outputs.empty() && !is_constant_node(node.op) &&
         !facts[node.outputs.front()].is_fixed;
}

std::vector<TensorFacts> tensor_facts(const Region& region, const CheckedRegion& checked) {
  std::vector<TensorFacts> facts(region.values.size());
  for (ValueId id = 0; id < std::ssize(facts); ++id) {
    facts[id].is_fixed = checked.is_known(id);
    facts[id].is_quantized = !facts[id].is_fixed && is_narrow_integer(region.values[id].type.dtype);
  }
  const std::vector<NodeId>& order = checked.flow.order;
  for (const NodeId id : order) {
    const Node& node = region.nodes[id];
    if (is_constant_node(node.op)) continue;
    const bool is_fixed =
        !is_control_flow(node.op) &&
        std::ranges::all_of(node.inputs, [&](ValueId each) { return facts[each].is_fixed; });
    const bool is_quantized =
        std::ranges::any_of(node.inputs, [&](ValueId each) { return facts[each].is_quantized; });
    for (const ValueId output : node.outputs) {
      facts[output].is_fixed |= is_fixed && !region.values[output].is_variable;
      facts[output].is_quantized =
          !facts[output].is_fixed && (facts[output].is_quantized || is_quantized);
    }
    read_zero_points(region, checked, node, facts);
    share_coding(region, node, facts);
  }
  // An input's zero point, and that of a table's result, show only where they are used.
  for (auto id = order.rbegin(); id != order.rend(); ++id)
    share_coding(region, region.nodes[*id], facts);
  return facts;
}

}  // namespace tosaref
