#include "conformance/runner/without_graph.h"

#include <algorithm>

#include "conformance/catalogue/keep_legal.h"
#include "conformance/data/generate.h"
#include "ops/decode.h"
#include "reference_model/check/check.h"

namespace tosaref {
namespace {

using Operands = std::vector<const DataGen*>;

/// In the operator's order, with null where an input has no entry: Arm's generator asks for a
/// constant before it has described the later inputs. Empty if the entries do not fit the operator.
Operands operands_of(const Operator& definition, const std::map<std::string, DataGen>& entries) {
  Operands operands(definition.inputs.size());
  for (const auto& [name, entry] : entries) {
    if (entry.input_pos < 0 || entry.input_pos >= std::ssize(operands) ||
        entry.type.shape.checked_count().value_or(0) == 0 ||
        std::exchange(operands[entry.input_pos], &entry) != nullptr)
      return {};
  }
  return operands;
}

/// The entries say nothing of the output, but for the name of one set of special values.
Sketch with_closest_row(const DataGen& wanted, const Operands& operands) {
  const Op op = wanted.op;
  const bool gives_integers = wanted.special_test_set == "CAST_FP_TO_INT";
  const auto likeness = [&](const TypeRow& row) {
    const Sketch sketch(op, row);
    Index score = is_floating_point(sketch.outputs.front().type.dtype) != gives_integers ? 1 : 0;
    for (Index i : range(std::ssize(sketch.inputs)))
      score +=
          operands[i] != nullptr && sketch.inputs[i].type.dtype == operands[i]->type.dtype ? 2 : 0;
    return score;
  };
  return {op, *std::ranges::max_element(find_operator(op)->rows, {}, likeness)};
}

/// Only those that decide whether a REQUIRE holds. No axis has a longer sum than the longest.
void guess_attributes(Sketch& sketch, const Operands& operands) {
  Attributes& attributes = sketch.attributes;
  const Shape& shape = sketch.inputs.front().type.shape;
  attributes.axis = static_cast<std::int32_t>(std::ranges::max_element(shape) - shape.begin());
  if (!sketch.is(Operation::rescale)) return;
  attributes.scale32 = sketch[Role::multiplier].type.dtype == DType::Int32;
  attributes.per_channel = sketch[Role::multiplier].type.shape.count() > 1;
  attributes.rounding_mode = Rounding::SINGLE_ROUND;
  attributes.input_unsigned = operands.front() != nullptr && operands.front()->unsigned_data;
  attributes.output_unsigned = operands.back() != nullptr && operands.back()->unsigned_data;
}

bool is_valid(const Sketch& sketch) {
  Graph graph = sketch.test_case().graph;
  Region& main = graph.regions.front();
  for (const ValueId id : main.outputs) main.values[id].is_unranked = true;
  return check_graph(std::move(graph), {.level = level_none}).diagnostics.empty();
}

void tame(Sketch& sketch) {
  const bool multiplies = sketch.is(Family::reduction) && sketch.is(Operation::multiply);
  keep_unambiguous(sketch, has_dot_products(sketch.definition()) ? Accuracy::dot_product
                           : multiplies                          ? Accuracy::reduce_product
                                                                 : Accuracy::exact);
  if (sketch.is(Family::transform)) keep_impulses(sketch);
  // The other families have attributes that cannot be guessed.
  if (!sketch.is(Family::elementwise) && !sketch.is(Family::reduction)) return;
  keep_parameters_legal(sketch);
  if (sketch.is(Operation::power)) {
    // Arm's verifier refuses every result whose reference or bound leaves fp64.
    const Tensor& exponent = sketch.inputs.back();
    fill_with(exponent, [&](Index i) { return std::clamp(number_at(exponent, i), -4.0, 4.0); });
  }
  if (is_valid(sketch)) keep_predictable(sketch);
}

}  // namespace

Tensor made_without_graph(const std::map<std::string, DataGen>& entries, const std::string& name) {
  const DataGen& wanted = entries.at(name);
  const Operator* definition = find_operator(wanted.op);
  if (!has_free_special_values(wanted) || definition == nullptr || definition->takes_list() ||
      definition->outputs.empty())
    return generate(wanted);
  const Operands operands = operands_of(*definition, entries);
  if (operands.empty()) return generate(wanted);

  Sketch sketch = with_closest_row(wanted, operands);
  if (sketch.inputs.size() != operands.size()) return generate(wanted);
  for (Index i : range(std::ssize(operands))) {
    Sketch::Slot& input = sketch.inputs[i];
    if (operands[i] != nullptr) {
      static_cast<Tensor&>(input) = generate(*operands[i]);
    } else if (input.source == Sketch::Slot::ordinary) {
      Sketch::set(input, Shape(wanted.type.shape.size(), 1));
    }
  }
  guess_attributes(sketch, operands);
  tame(sketch);
  return sketch.inputs[wanted.input_pos];
}

}  // namespace tosaref
