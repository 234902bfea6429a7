#include "reference_model/lone_operator.h"

#include <algorithm>

#include "ops/node.h"
#include "ops/signature.h"

namespace tosaref {
namespace {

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

/// A test needs a tensor as its result. An operator that gives none gets a second one that does.
void add_some_result(RegionBuilder& main, const std::vector<ValueId>& variables) {
  for (const ValueId variable : variables) {
    main.output(main.add(Op::VARIABLE_READ, {variable}, main.type(variable)), "result-0");
  }
  if (main.region.outputs.empty())
    main.output(main.constant(tensor_of({DType::Int32}, {1}), "result-0"));
}

}  // namespace

LoneOperator::LoneOperator(Op op, const std::vector<Tensor>& operands,
                           const std::vector<TensorType>& results, Attributes attributes)
    : op(op), attributes(std::move(attributes)), attribute_table(op), options{.level = level_none} {
  const auto add = [](std::vector<Slot>& slots, const std::vector<Argument>& arguments,
                      const Tensor& tensor, Index count) {
    const Argument& argument = argument_at(arguments, std::ssize(slots), count);
    slots.push_back({tensor, argument.name, argument.role,
                     argument.role == Role::variable ? Slot::variable : Slot::constant});
  };
  for (const Tensor& each : operands) add(inputs, definition().inputs, each, std::ssize(operands));
  for (const TensorType& each : results)
    add(outputs, definition().outputs, {each}, std::ssize(results));
}

LoneOperator::Slot* LoneOperator::find(Role role) {
  const auto found = std::ranges::find(inputs, role, &Slot::role);
  return found == inputs.end() ? nullptr : &*found;
}

LoneOperator::Slot* LoneOperator::find(std::string_view name) {
  const auto found = std::ranges::find(inputs, name, &Slot::name);
  return found == inputs.end() ? nullptr : &*found;
}

void LoneOperator::set_padding(const Shape& pairs) {
  if (find(Role::padding) != nullptr) set_entries(Role::padding, pairs);
  (is(Operation::transposed_convolution) ? attributes.out_pad : attributes.pad) = pairs;
}

void LoneOperator::show(const std::function<void(const Arguments&)>& use) const {
  std::vector<Value> values;
  values.reserve(inputs.size() + outputs.size());
  const auto operands_of = [&](const std::vector<Slot>& slots) {
    std::vector<Operand> operands;
    operands.reserve(slots.size());
    for (const Slot& slot : slots)
      operands.emplace_back(values.emplace_back(Value{.type = slot.type}), slot.data.data());
    return operands;
  };
  const std::vector<Operand> input_operands = operands_of(inputs);
  const std::vector<Operand> output_operands = operands_of(outputs);
  Node node;
  node.op = node.attribute_table = op;
  node.set_attributes(attributes);
  use({definition(), node, input_operands, output_operands});
}

void LoneOperator::derive_output_shapes() {
  const Shapes shapes = ask([&](const Arguments& arguments) {
    const BareEnvironment environment;
    Check check(arguments, environment);
    const Shapes derived = definition().check(check);
    return check.has_error() ? Shapes{} : derived;
  });
  for (Index i : range(std::ssize(shapes))) outputs[i].type.shape = shapes[i];
}

Accuracy LoneOperator::accuracy() const {
  return ask([&](const Arguments& arguments) {
    if (!may_be_inexact(arguments)) return Accuracy{};
    Accuracy accuracy = definition().accuracy(arguments);
    const BareEnvironment environment;
    Check check(arguments, environment);
    check_signature(check);
    if (options.has_draft_tolerances || needs_draft(check.needs)) accuracy.add_draft_slack();
    return accuracy;
  });
}

LegalValues LoneOperator::legal_values(Index input) const {
  const Legal* legal = argument_at(definition().inputs, input, std::ssize(inputs)).legal;
  if (legal == nullptr) return {};
  return ask([&](const Arguments& arguments) {
    return legal->values(arguments, arguments.inputs[input]);
  });
}

std::string LoneOperator::attribute_text(const AttributeUse& attribute) const {
  std::string text;
  visit_attribute(attributes, attribute.name, [&]<class T>(const T& member) {
    if constexpr (std::is_same_v<T, Bytes>) {
      text = !attribute.column.empty() ? element_text(member.data(), dtype(), 0)
                                       : counted(std::ssize(member), "byte");
    } else if constexpr (std::is_same_v<T, std::string>) {
      text = quote(member);
    } else if constexpr (std::is_enum_v<T> && !std::is_same_v<T, DType>) {
      text = name_of_mode(member);
    } else {
      text = fmt::format("{}", member);
    }
  });
  return text;
}

TestCase LoneOperator::graph_with(
    const std::function<void(RegionBuilder&, const Node&)>& add_users) const {
  TestCase test{.options = options};
  RegionBuilder main;
  std::vector<ValueId> variables;
  const auto add_variable = [&](const Slot& slot) {
    return variables.emplace_back(
        main.variable(fmt::format("variable-{}", variables.size()), slot.type, slot.data));
  };

  std::vector<ValueId> input_ids;
  for (const Slot& slot : inputs) {
    if (slot.source == Slot::variable) {
      input_ids.push_back(add_variable(slot));
    } else if (slot.source == Slot::constant) {
      input_ids.push_back(main.constant(slot));
    } else {
      input_ids.push_back(main.input(slot.type));
      test.inputs.push_back(slot);
    }
  }

  std::vector<ValueId> output_ids;
  for (const Slot& slot : outputs) {
    const bool is_variable = slot.source == Slot::variable;
    const ValueId id =
        output_ids.emplace_back(is_variable ? add_variable(slot) : main.declare(slot.type));
    if (is_constant_node(op)) main.region.values[id].data = slot.data;
    if (is_variable || slot.type.dtype == DType::Size) continue;
    main.output(id, fmt::format("result-{}", main.region.outputs.size()));
  }
  main.connect(op, input_ids, output_ids, attributes).attribute_table = attribute_table;
  if (add_users) add_users(main, Node(main.region.nodes.back()));
  if (main.region.outputs.empty()) add_some_result(main, variables);

  test.graph.regions.push_back(std::move(main.region));
  test.graph.regions.insert(test.graph.regions.end(), subgraphs.begin(), subgraphs.end());
  return test;
}

std::vector<Tensor> LoneOperator::run() const {
  const TestCase test = test_case();
  Session session(Model(test.graph, options));
  session.set_watchdog(watchdog);
  return session.run(test.inputs);
}

Session::Reference LoneOperator::run_precisely(bool with_bounds) const {
  TestCase test = test_case();
  test.options.precise = true;
  Session session(Model(test.graph, test.options));
  session.set_watchdog(watchdog);
  return with_bounds ? session.run_with_bounds(test.inputs)
                     : Session::Reference{session.run(test.inputs)};
}

LoneOperator alone(const Region& region, const Node& node, const std::vector<Tensor>& inputs,
                   const Options& options) {
  const bool only_copies = is_of(node.op, Family::variable) && is_of(node.op, Operation::copy);
  std::vector<TensorType> outputs;
  for (const Value* output : values_of(region, node.outputs)) outputs.push_back(output->type);
  LoneOperator lone(only_copies ? Op::IDENTITY : node.op, inputs, outputs, node.attributes());
  lone.options = {.level = level_none,
                  .has_draft_tolerances = options.has_draft_tolerances,
                  .limits = options.limits,
                  .plugin = options.plugin,
                  .datapath = options.datapath,
                  .engine = options.engine,
                  .instruction_set = options.instruction_set,
                  .threads = options.threads};
  return lone;
}

}  // namespace tosaref
