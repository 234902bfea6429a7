#include "verif/lineage.h"

#include <algorithm>

#include "ops/node.h"
#include "ops/node_operands.h"
#include "verif/tipping.h"
#include "verif/zero_signs.h"

namespace tosaref {

void Lineage::merge(const Lineage& other) {
  is_rounded |= other.is_rounded;
  is_tipped |= other.is_tipped;
  is_chosen |= other.is_chosen;
  is_mixed |= other.is_mixed;
  has_free_zeros |= other.has_free_zeros;
}

Lineage Lineages::of_variable(const std::string& name) const {
  const auto found = known_.find({"", name});
  return found == known_.end() ? Lineage{} : found->second;
}

Lineage Lineages::of(const Region& region, const Value& value) const {
  if (value.is_variable) return of_variable(value.name);
  if (const auto found = known_.find({region.name, value.name}); found != known_.end())
    return found->second;
  return region.name == main_ || value.has_data() ? Lineage{} : any_;
}

Lineage Lineages::of_inputs(const TrialStep& step) const {
  Lineage lineage;
  for (const Value* input : values_of(step.region, step.node.inputs)) {
    Lineage own = of(step.region, *input);
    own.is_rounded &= is_floating_point(input->type.dtype);
    lineage.merge(own);
  }
  return lineage;
}

bool Lineages::follow(const TrialStep& step) {
  const Operator& definition = *find_operator(step.node.op);
  Lineage lineage = definition.is(Family::control) ? any_ : of_inputs(step);
  if (definition.is(Family::shape)) lineage = {};
  const auto mixing = {Family::window,     Family::product,   Family::reduction,
                       Family::resampling, Family::transform, Family::custom};
  lineage.is_mixed |= lineage.is_tipped && std::ranges::count(mixing, definition.family) > 0;

  const NodeOperands operands(step.region, step.node);
  const Operand result = operands.arguments().output();
  const bool is_inexact = may_be_inexact(operands.arguments());
  const bool is_float = is_floating_point(result.dtype());
  const bool tips =
      (lineage.is_rounded || (is_inexact && !is_float)) && can_tip(definition, result.dtype());
  lineage.is_rounded =
      !tips && (lineage.is_rounded || (is_inexact && !definition.is(Operation::round_to_integer)));
  lineage.is_tipped |= tips;
  lineage.is_chosen |= tips && (definition.gives(Role::index) || result.dtype() == DType::Bool);
  lineage.has_free_zeros = is_float && !definition.is(Operation::absolute) &&
                           (lineage.has_free_zeros || may_give_either_zero(definition));

  for (const Value* output : values_of(step.region, step.node.outputs))
    known_[{output->is_variable ? "" : step.region.name, output->name}] = lineage;
  any_.merge(lineage);
  return tips;
}

}  // namespace tosaref
