#include "reference_model/files/signedness.h"

#include "core/text.h"
#include "ops/node.h"
#include "schema/tensor/npy.h"

namespace tosaref {
namespace {

constexpr Rule signs_agree{Verdict::valid, "npy.unsigned",
                           "signed values, quantized with the input's scale and zero point. For a "
                           "picture, that often means 128 less"};

bool only_moves(const Operator& definition) {
  return definition.is(Family::movement) || definition.is(Family::indexed) ||
         definition.is(Family::variable);
}

bool reads_as_signed(const Node& node, Index input) {
  const Operator& definition = *find_operator(node.op);
  if (only_moves(definition) || definition.is(Family::shape) || definition.is(Family::control) ||
      definition.is(Family::custom))
    return false;
  if (!definition.has_attribute("input_unsigned")) return true;
  const Role role = definition.inputs[input].role;
  if (role == Role::output_zero_point) return !node.attributes().output_unsigned;
  return !node.attributes().input_unsigned ||
         (role != Role::data && role != Role::input_zero_point);
}

/// For each value: whether an operator computes with it as signed, or with what it is moved into.
std::vector<bool> signed_values(const Region& region) {
  std::vector<const Node*> mover(region.values.size());
  std::vector<ValueId> found;
  for (const Node& node : region.nodes) {
    for (Index i : range(std::ssize(node.inputs))) {
      if (reads_as_signed(node, i)) found.push_back(node.inputs[i]);
    }
    for (const ValueId id : node.outputs)
      mover[id] = only_moves(*find_operator(node.op)) ? &node : nullptr;
  }
  std::vector<bool> is_signed(region.values.size());
  while (!found.empty()) {
    const ValueId id = found.back();
    found.pop_back();
    if (!is_signed[id] && mover[id] != nullptr)
      found.insert(found.end(), mover[id]->inputs.begin(), mover[id]->inputs.end());
    is_signed[id] = true;
  }
  return is_signed;
}

}  // namespace

std::vector<Diagnostic> signedness_warnings(const Model& model, const std::vector<Path>& files) {
  const Region& main = model.graph().regions.front();
  std::vector<bool> is_signed;
  std::vector<Diagnostic> warnings;
  for (Index i : range(std::ssize(files))) {
    const Value& input = main.values[main.inputs[i]];
    const DType dtype = input.type.dtype;
    if ((dtype != DType::Int8 && dtype != DType::Int16) ||
        !npy_holds(files[i], 'u', element_size(dtype)))
      continue;
    if (is_signed.empty()) is_signed = signed_values(main);
    if (!is_signed[main.inputs[i]]) continue;
    const Index half = Index{1} << (bit_width(dtype) - 1);
    Diagnostic& warning = warnings.emplace_back(diagnose(
        signs_agree,
        "u{0} for an input that the graph treats as signed {0}, so that {1} is read as {2}", dtype,
        half, -half));
    warning.file = files[i];
    warning.tensor = input.name;
  }
  return warnings;
}

}  // namespace tosaref
