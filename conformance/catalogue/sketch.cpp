#include "conformance/catalogue/sketch.h"

#include <algorithm>

#include "core/planes.h"
#include "core/region_builder.h"
#include "core/text.h"
#include "ops/signature.h"
#include "reference_model/checked_graph.h"
#include "schema/packing.h"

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
  if (dtype == DType::Unknown) dtype = argument.is_variable ? row.types.front() : DType::Int32;
  const Slot::Role role = argument.is_variable   ? Slot::variable
                          : argument.is_constant ? Slot::constant
                                                 : Slot::ordinary;
  return {tensor_of({dtype, {1}}, {0}), argument.name, role};
}

/// No regions, no plug-ins, and the widest level.
class BareEnvironment final : public Environment {
 public:
  [[nodiscard]] const Level& level() const override { return level_none; }
  [[nodiscard]] const Limits& limits() const override { return limits_; }
  [[nodiscard]] const Region* find_region(std::string_view /*name*/) const override { return {}; }
  [[nodiscard]] const CustomOperator* find_custom(std::string_view /*domain*/,
                                                  std::string_view /*name*/) const override {
    return {};
  }

 private:
  Limits limits_;
};

/// Shows the sketch to `use` as the operator's own functions see a node.
template <class Use>
auto with_arguments(const Sketch& sketch, Use use) {
  std::vector<Value> values;
  values.reserve(sketch.inputs.size() + sketch.outputs.size());
  const auto operands_of = [&](const std::vector<Slot>& slots) {
    std::vector<Operand> operands;
    operands.reserve(slots.size());
    for (const Slot& slot : slots) {
      operands.emplace_back(values.emplace_back(Value{.type = slot.type}), slot.data.data());
    }
    return operands;
  };
  const std::vector<Operand> inputs = operands_of(sketch.inputs);
  const std::vector<Operand> outputs = operands_of(sketch.outputs);
  Node node;
  node.op = node.attribute_table = sketch.op;
  node.set_attributes(sketch.attributes);
  return use(Arguments(sketch.definition(), node, inputs, outputs));
}

void settle_inputs(Sketch& sketch) {
  for (const std::string_view name : {"kernel", "stride", "pad", "dilation"}) {
    visit_attribute(sketch.attributes, name, [&]<class T>(const T& list) {
      if constexpr (std::is_same_v<T, Shape>) {
        if (sketch.find(name) != nullptr) sketch.set_entries(name, list);
      }
    });
  }
  for (Index i : range(1, std::ssize(sketch.inputs))) {
    if (sketch.inputs[i].type.dtype == DType::Fp8UE8M0)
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

/// A test needs a tensor as its result. An operator that gives none gets a second one that does.
void add_witness(RegionBuilder& main, const std::vector<ValueId>& variables) {
  for (const ValueId variable : variables) {
    main.output(main.add(Op::VARIABLE_READ, {variable}, main.type(variable)), "result-0");
  }
  if (main.region.outputs.empty())
    main.output(main.constant(tensor_of({DType::Int32}, {1}), "result-0"));
}

}  // namespace

Sketch::Sketch(Op op, const TypeRow& row) : op(op), row(&row), attribute_table(op) {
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

Sketch::Sketch(Op op, const std::vector<Tensor>& operands, const std::vector<TensorType>& results,
               Attributes attributes)
    : op(op), attributes(std::move(attributes)), attribute_table(op), options{.level = level_none} {
  const auto add = [](std::vector<Slot>& slots, const std::vector<Argument>& arguments,
                      const Tensor& tensor, Index count) {
    const Argument& argument = argument_at(arguments, std::ssize(slots), count);
    slots.push_back(
        {tensor, argument.name, argument.is_variable ? Slot::variable : Slot::constant});
  };
  for (const Tensor& each : operands) add(inputs, definition().inputs, each, std::ssize(operands));
  for (const TensorType& each : results)
    add(outputs, definition().outputs, {each}, std::ssize(results));
}

std::vector<Tensor> Sketch::run() const {
  const TestCase test = test_case();
  return Session(Model(test.graph, options)).run(test.inputs);
}

Session::Reference Sketch::run_precisely() const {
  TestCase test = test_case();
  test.options.precise = true;
  return Session(Model(test.graph, test.options)).run_with_bounds(test.inputs);
}

std::string Sketch::attribute_text(std::string_view name) const {
  std::string text;
  visit_attribute(attributes, name, [&]<class T>(const T& member) {
    if constexpr (std::is_same_v<T, Bytes>) {
      text = op == Op::CLAMP ? element_text(member.data(), dtype(), 0)
                             : counted(std::ssize(member), "byte");
    } else if constexpr (std::is_same_v<T, std::string>) {
      text = quote(member);
    } else if constexpr (std::is_enum_v<T> && !std::is_same_v<T, DType>) {
      const auto number = static_cast<std::size_t>(member);
      text = names_of_mode<T>[number < names_of_mode<T>.size() ? number : 0];
    } else {
      text = fmt::format("{}", member);
    }
  });
  return text;
}

bool Sketch::has_attribute(std::string_view name) const {
  return std::ranges::count(definition().attributes, name, &AttributeUse::name) > 0;
}

bool Sketch::has_rule(std::string_view name) const {
  return std::ranges::count(definition().rules, name, &Rule::name) > 0;
}

Slot* Sketch::find(std::string_view name) {
  const auto found = std::ranges::find_if(inputs, [&](const Slot& slot) {
    return slot.name.starts_with(name) &&
           (slot.name == name || slot.name.substr(name.size()) == "_data");
  });
  return found == inputs.end() ? nullptr : &*found;
}

Index Sketch::last_axis_step() const {
  if (row != nullptr && has_scales(op, *row)) return block_size;
  return is_packed_in_rows(dtype()) ? 4 : 1;
}

void Sketch::set(Slot& slot, Shape shape, const std::vector<double>& values) {
  static_cast<Tensor&>(slot) = tensor_of({slot.type.dtype, std::move(shape)}, values);
}

void Sketch::set_entries(std::string_view name, const Shape& entries) {
  static_cast<Tensor&>((*this)[name]) = shape_of(entries);
}

void Sketch::fit_outputs() {
  settle_inputs(*this);
  const Shapes shapes = with_arguments(*this, [&](const Arguments& arguments) {
    const BareEnvironment environment;
    Check check(arguments, environment);
    const Shapes derived = definition().check(check);
    return check.has_error() ? Shapes{} : derived;
  });
  for (Index i : range(std::ssize(shapes))) outputs[i].type.shape = shapes[i];
}

Accuracy Sketch::accuracy() const {
  return with_arguments(*this, [&](const Arguments& arguments) {
    if (!may_be_inexact(arguments)) return Accuracy{};
    Accuracy accuracy = definition().accuracy(arguments);
    const BareEnvironment environment;
    Check check(arguments, environment);
    check_signature(check);
    if (options.has_draft_tolerances || needs_draft(check.needs)) accuracy.add_draft_slack();
    return accuracy;
  });
}

TestCase Sketch::test_case() const {
  TestCase test{.options = options};
  RegionBuilder main;
  std::vector<ValueId> variables;
  const auto add_variable = [&](const Slot& slot) {
    return variables.emplace_back(
        main.variable(fmt::format("variable-{}", variables.size()), slot.type, slot.data));
  };

  std::vector<ValueId> input_ids;
  for (const Slot& slot : inputs) {
    if (slot.role == Slot::variable) {
      input_ids.push_back(add_variable(slot));
    } else if (slot.role == Slot::constant) {
      input_ids.push_back(main.constant(slot));
    } else {
      input_ids.push_back(main.input(slot.type));
      test.inputs.push_back(slot);
    }
  }

  std::vector<ValueId> output_ids;
  for (const Slot& slot : outputs) {
    const bool is_variable = slot.role == Slot::variable;
    const ValueId id =
        output_ids.emplace_back(is_variable ? add_variable(slot) : main.declare(slot.type));
    if (is_constant_node(op)) main.region.values[id].data = slot.data;
    if (is_variable || slot.type.dtype == DType::Size) continue;
    main.output(id, fmt::format("result-{}", main.region.outputs.size()));
  }
  main.connect(op, input_ids, output_ids, attributes).attribute_table = attribute_table;
  if (witness != DType::Unknown) return_entries(main, output_ids.front(), witness);
  if (main.region.outputs.empty()) add_witness(main, variables);

  test.graph.regions.push_back(std::move(main.region));
  test.graph.regions.insert(test.graph.regions.end(), subgraphs.begin(), subgraphs.end());
  return test;
}

std::optional<Sketch> sketch_of(const CheckedGraph& checked, Op op,
                                const std::vector<Tensor>& inputs) {
  const Region& main = checked.graph.regions.front();
  const auto node = std::ranges::find(main.nodes, op, &Node::op);
  Sketch sketch(op, *checked.regions.front().nodes[node - main.nodes.begin()].row);
  if (std::ranges::any_of(sketch.definition().inputs, &Argument::is_list)) return std::nullopt;

  sketch.attributes = node->attributes();
  for (Index i : range(std::ssize(node->outputs)))
    sketch.outputs[i].type = main.values[node->outputs[i]].type;
  for (Index i : range(std::ssize(node->inputs))) {
    const Value& value = main.values[node->inputs[i]];
    const Index listed = std::ranges::find(main.inputs, node->inputs[i]) - main.inputs.begin();
    const Buffer& data = listed < std::ssize(inputs) ? inputs[listed].data : value.data;
    if (data.size() < value.type.size_in_bytes()) return std::nullopt;
    static_cast<Tensor&>(sketch.inputs[i]) = {value.type, Buffer::copy_of(data.bytes())};
  }
  return sketch;
}

bool has_scales(Op op, const TypeRow& row) {
  const bool takes_pairs = std::ranges::count(find_operator(op)->columns, "scale_t") > 0;
  return std::ranges::any_of(row.types, [&](DType dtype) {
    return is_block_scaled(dtype) || (takes_pairs && dtype == DType::Fp8UE8M0);
  });
}

std::string row_name(Op op, const TypeRow& row) {
  std::string name = lower_case(to_string(op));
  for (const DType dtype : row.types) {
    if (dtype != DType::Unknown) name += "_" + std::string(to_string(dtype));
  }
  return name;
}

}  // namespace tosaref
