#include "core/region_builder.h"

#include <utility>

namespace tosaref {

RegionBuilder::RegionBuilder(std::string name) : region{.name = std::move(name)} {}

ValueId RegionBuilder::declare(TensorType type, std::string name) {
  const auto id = static_cast<ValueId>(region.values.size());
  if (name.empty()) name = "value-" + std::to_string(id);
  region.values.push_back({.name = std::move(name), .type = std::move(type)});
  return id;
}

ValueId RegionBuilder::input(TensorType type, std::string name) {
  if (name.empty()) name = "input-" + std::to_string(region.inputs.size());
  return region.inputs.emplace_back(declare(std::move(type), std::move(name)));
}

ValueId RegionBuilder::constant(const Tensor& tensor, std::string name) {
  const ValueId id = declare(tensor.type, std::move(name));
  region.values[id].data = tensor.data;
  connect(tensor.type.dtype == DType::Size ? Op::CONST_SHAPE : Op::CONST, {}, {id});
  return id;
}

ValueId RegionBuilder::shape(const Shape& entries) {
  return constant(
      {{DType::Size, {entries.rank()}}, Buffer::copy_of(std::as_bytes(std::span(entries)))});
}

ValueId RegionBuilder::variable(std::string name, TensorType type, Buffer initial) {
  const ValueId id = declare(std::move(type), std::move(name));
  region.values[id].is_variable = true;
  region.values[id].data = std::move(initial);
  return id;
}

ValueId RegionBuilder::add(Op op, std::vector<ValueId> inputs, TensorType output,
                           Attributes attributes) {
  const ValueId id = declare(std::move(output));
  connect(op, std::move(inputs), {id}, std::move(attributes));
  return id;
}

Node& RegionBuilder::connect(Op op, std::vector<ValueId> inputs, std::vector<ValueId> outputs,
                             Attributes attributes) {
  Node& node = region.nodes.emplace_back();
  node.op = node.attribute_table = op;
  node.inputs = std::move(inputs);
  node.outputs = std::move(outputs);
  node.set_attributes(std::move(attributes));
  return node;
}

void RegionBuilder::output(ValueId value, std::string name) {
  if (!name.empty()) region.values[value].name = std::move(name);
  region.outputs.push_back(value);
}

}  // namespace tosaref
