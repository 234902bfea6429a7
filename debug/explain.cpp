#include "debug/explain.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include "debug/recording.h"
#include "quant/trace.h"

namespace tosaref {
namespace {

constexpr Rule element_inside{Verdict::not_run, "explain.element",
                              "an index inside the tensor, with one number for each axis"};
constexpr Rule has_arithmetic{Verdict::not_run, "explain.operator",
                              "a tensor of the subgraph, with --region and --iteration"};

const std::byte* bytes_of(const Trace::Number& number) {
  return reinterpret_cast<const std::byte*>(&number.bits);
}

std::string line(std::string_view name, std::string_view what, const std::byte* data, DType dtype) {
  const DType values = value_type(dtype);
  const int width = dtype == DType::Bool ? 4 : bit_width(dtype);
  const std::uint64_t bits = bits_at(data, values, 0) << (64 - width) >> (64 - width);
  std::string text = fmt::format("  {:<9} {:<44} = {:>20}  0x{:0{}x} {}", name, what,
                                 decimal_text(data, dtype, 0), bits, divide_up(width, 4), values);
  if (is_block_scaled(dtype))
    text += fmt::format(": {} times the scale {}", decimal_text(data, values, 0),
                        element_text(data, DType::Fp8UE8M0, 1));
  return text + "\n";
}

std::string line(const Trace::Step& step) {
  fmt::dynamic_format_arg_store<fmt::format_context> operands;
  for (const Trace::Number& operand : step.operands)
    operands.push_back(decimal_text(bytes_of(operand), operand.dtype, 0));
  return line(step.name, fmt::vformat(step.formula, operands), bytes_of(step.result),
              step.result.dtype);
}

/// The element of the tensor at that address, if it has one there.
std::optional<Index> offset_in(const Tensor& tensor, const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const std::byte* first = tensor.data.data();
  if (std::less()(byte, first) || !std::less()(byte, first + tensor.type.size_in_bytes()))
    return std::nullopt;
  return (byte - first) / element_size(tensor.type.dtype);
}

std::string heading(const Event& event, const LoneOperator& lone) {
  const Node& node = event.region->nodes[event.node];
  std::string text = describe(event) + "\n";
  if (const std::string location = location_text(node.source, node.location); !location.empty())
    text += fmt::format("  {:<15} {}\n", "source", printable(location));
  for (Index i : range(std::ssize(lone.inputs))) {
    const LoneOperator::Slot& input = lone.inputs[i];
    text += fmt::format("  {:<15} {} {}", input.name,
                        quote(event.region->values[node.inputs[i]].name), input.type);
    if (input.type.dtype == DType::Size || input.type.shape.count() == 1)
      text += " = " + elements_text(input);
    text += "\n";
  }
  for (const AttributeUse& each : lone.definition().attributes)
    text += fmt::format("  {:<15} {}\n", each.name, lone.attribute_text(each));
  return text;
}

std::string steps_text(const Trace& trace, const LoneOperator& lone, Index output) {
  std::string text;
  Index writes = 0;
  for (const Trace::Step& step : trace.steps) {
    if (step.address == nullptr) {
      text += line(step);
      continue;
    }
    const auto input = std::ranges::find_if(
        lone.inputs, [&](const Tensor& each) { return offset_in(each, step.address).has_value(); });
    // Any other address is an output's, and what follows its write is for another element.
    if (input == lone.inputs.end()) {
      if (writes++ == output) break;
      continue;
    }
    const Shape index = input->type.shape.index_of(offset_in(*input, step.address).value());
    const bool is_list =
        std::ranges::count(lone.inputs, input->name, &LoneOperator::Slot::name) > 1;
    text +=
        line("read",
             fmt::format("{}{}{}", input->name,
                         is_list ? fmt::format("[{}]", input - lone.inputs.begin()) : "", index),
             static_cast<const std::byte*>(step.address), input->type.dtype);
  }
  return text;
}

Explanation explain(const Subject& subject, const Moment& moment, Index output,
                    const Shape& element) {
  const Value& value = moment.output(output);
  const Shape& shape = value.type.shape;
  if (is_control_flow(moment.op())) {
    std::vector<std::string> regions;
    for (const Region* each : regions_called_by(subject.model, moment.region->nodes[moment.node]))
      regions.push_back(each->name);
    fail(has_arithmetic, "a result of {}, which runs the regions {}", moment.op(),
         quote_list(regions));
  }
  const bool is_inside =
      element.rank() == shape.rank() &&
      std::ranges::equal(element, shape, [](Index at, Index size) { return 0 <= at && at < size; });
  if (!is_inside)
    fail(element_inside, "{} in {}, which is {}", element, quote(value.name), value.type);

  LoneOperator lone = alone(subject, moment, moment.inputs);
  lone.options.engine = Engine::reference;
  // A tensor that is two operands gets two addresses, so that each read has one name.
  for (LoneOperator::Slot& input : lone.inputs) input.data = input.copy().data;

  const Index offset = shape.offset_of(element);
  // The model is built before the trace starts, because its check runs shape operators. If that
  // fails, it runs again under the trace.
  const TestCase test = lone.test_case();
  std::optional<Model> model;
  attempt([&] { model.emplace(test.graph, test.options); });
  Trace trace(offset, output);
  attempt([&] { return model ? Session(*model).run(test.inputs) : lone.run(); });
  Trace::reach(-1);
  // These copy an input whole, and SCATTER then replaces some rows.
  const bool copies = lone.is(Operation::copy) || lone.definition().takes(Role::target_index);
  if (copies && trace.steps.empty() && moment.failure == nullptr)
    trace.add_access(lone.inputs[output].data.data() + offset * element_size(value.type.dtype));

  Explanation explanation{heading(moment, lone)};
  explanation.text += fmt::format("\n{}{}\n", quote(value.name), element);
  explanation.text += steps_text(trace, lone, output);
  if (moment.failure != nullptr) {
    explanation.diagnostics = moment.failure->diagnostics;
  } else {
    const std::byte* result = moment.results[output].data.data();
    explanation.text +=
        line("result", "", result + offset * element_size(value.type.dtype), value.type.dtype);
  }
  return explanation;
}

}  // namespace

Explanation explain(const Subject& subject, const TensorName& tensor, const Shape& element) {
  tensor.require_in(subject.graph());
  std::optional<Explanation> explanation;
  walk(subject, [&](const Moment& moment) {
    const std::optional<Index> output = tensor.output_of(moment, subject.graph());
    if (output && moment.computes()) {
      explanation = explain(subject, moment, *output, element);
      return false;
    }
    if (moment.failure != nullptr) throw Failure(*moment.failure);
    return true;
  });
  if (!explanation) tensor.refuse_as_not_computed();
  return *explanation;
}

}  // namespace tosaref
