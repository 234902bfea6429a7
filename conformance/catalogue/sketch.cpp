#include "conformance/catalogue/sketch.h"

#include <algorithm>

#include "core/planes.h"
#include "core/region_builder.h"
#include "core/text.h"
#include "ops/decode.h"
#include "reference_model/check/checked_graph.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

DType column_type(const Operator& definition, const TypeRow& row, std::string_view column) {
  const auto found = std::ranges::find(definition.columns, column);
  return found == definition.columns.end() ? DType::Unknown
                                           : row.types[found - definition.columns.begin()];
}

Slot slot_for(const Argument& argument, const Operator& definition, const TypeRow& row) {
  DType dtype = argument.type.fixed;
  if (dtype == DType::Unknown)
    dtype = type_in(argument.type, column_type(definition, row, argument.type.column));
  if (dtype == DType::Unknown)
    dtype = argument.role == Role::variable ? row.types.front() : DType::Int32;
  const Slot::Source source = argument.role == Role::variable ? Slot::variable
                              : argument.is_constant          ? Slot::constant
                                                              : Slot::ordinary;
  return {tensor_of({dtype, {1}}, {0}), argument.name, argument.role, source};
}

void settle_inputs(Sketch& sketch) {
  for (const auto& [role, name, attribute] : window_lists) {
    if (sketch.definition().has_window() && sketch.find(role) != nullptr)
      sketch.set_entries(role, sketch.attributes.*attribute);
  }
  for (Index i : range(1, std::ssize(sketch.inputs))) {
    if (sketch.inputs[i].role == Role::scale)
      Sketch::set(sketch.inputs[i], scale_plane(sketch.inputs[i - 1].type).shape);
  }
}

void return_entries(RegionBuilder& main, ValueId shape, DType witness) {
  const Tensor numbers = Tensor::allocate({witness, {Sketch::largest_entry + 1}});
  fill_with(numbers, [](Index i) { return i; });
  const ValueId table = main.constant(numbers);
  const auto int32 = [&](Index value) {
    return main.constant(tensor_of({DType::Int32, {1}}, {static_cast<double>(value)}));
  };
  for (Index i : range(main.type(shape).shape.count())) {
    const ValueId start = int32(i);
    const ValueId entry = main.add(Op::SLICE_SHAPE, {shape, start, int32(1)}, {DType::Size, {1}});
    main.output(main.add(Op::SLICE, {table, entry, main.shape({1})}, {witness, {1}}),
                fmt::format("result-{}", i));
  }
}

}  // namespace

Sketch::Sketch(Op op, const TypeRow& row) : LoneOperator(op), row(&row) {
  const auto add = [&](std::vector<Slot>& slots, const std::vector<Argument>& arguments) {
    for (const Argument& each : arguments) {
      if (!each.is_optional || has_scales(op, row))
        slots.push_back(slot_for(each, definition(), row));
    }
  };
  add(inputs, definition().inputs);
  add(outputs, definition().outputs);
  for (Slot& output : outputs) output.data = {};
  if (has_attribute("acc_type")) attributes.acc_type = column_type(definition(), row, "acc_t");
  if (has_attribute("block_size")) attributes.block_size = has_scales(op, row) ? block_size : 1;
}

Index Sketch::last_axis_step() const {
  if (has_scales(op, *row)) return block_size;
  return is_packed_in_rows(dtype()) ? 4 : 1;
}

void Sketch::set(Slot& slot, Shape shape, const std::vector<double>& values) {
  static_cast<Tensor&>(slot) = tensor_of({slot.type.dtype, std::move(shape)}, values);
}

void Sketch::fit_outputs() {
  settle_inputs(*this);
  derive_output_shapes();
}

TestCase Sketch::device_test() const {
  return graph_with([&](RegionBuilder& main, const Node& node) {
    if (witness != DType::Unknown) return_entries(main, node.outputs.front(), witness);
    if (declaration == undeclared) return;
    main.connect(Op::VARIABLE, inputs[0].source == Slot::variable ? node.inputs : node.outputs, {});
    std::vector<Node>& nodes = main.region.nodes;
    if (declaration == declared_before) std::swap(nodes.back(), nodes.end()[-2]);
  });
}

std::optional<Sketch> sketch_of(const CheckedGraph& checked, Op op,
                                const std::vector<Tensor>& inputs) {
  const Region& main = checked.graph.regions.front();
  const auto node = std::ranges::find(main.nodes, op, &Node::op);
  Sketch sketch(op, *checked.regions.front().nodes[node - main.nodes.begin()].row);
  if (sketch.definition().takes_list()) return std::nullopt;

  sketch.attributes = node->attributes();
  for (Index i : range(std::ssize(node->outputs)))
    sketch.outputs[i].type = main.values[node->outputs[i]].type;
  for (Index i : range(std::ssize(node->inputs))) {
    const Value& value = main.values[node->inputs[i]];
    const Index listed = std::ranges::find(main.inputs, node->inputs[i]) - main.inputs.begin();
    const Buffer& data = listed < std::ssize(inputs) ? inputs[listed].data : value.elements();
    if (data.size() < value.type.size_in_bytes()) return std::nullopt;
    static_cast<Tensor&>(sketch.inputs[i]) = {value.type, Buffer::copy_of(data.bytes())};
  }
  return sketch;
}

bool has_scales(Op op, const TypeRow& row) {
  const bool takes_pairs =
      find_operator(op)->takes(Role::scale) || find_operator(op)->gives(Role::scale);
  return std::ranges::any_of(row.types, [&](DType dtype) {
    return is_block_scaled(dtype) || (takes_pairs && dtype == DType::Fp8UE8M0);
  });
}

std::string removed_name(Op op, const TypeRow& row) {
  if (find_operator(op)->versions.is_removed()) return lower_case(to_string(op));
  return row.versions.is_removed() ? row_name(op, row) : "";
}

std::string row_name(Op op, const TypeRow& row) {
  std::string name = lower_case(to_string(op));
  for (const DType dtype : row.types) {
    if (dtype != DType::Unknown) name += "_" + std::string(to_string(dtype));
  }
  return name;
}

}  // namespace tosaref
