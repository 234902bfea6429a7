#include "ops/call.h"

#include <stdexcept>

#include "ops/operator.h"

namespace tosaref {

const Operand* Arguments::find_input(std::string_view name) const {
  for (Index i : range(std::min(std::ssize(inputs), std::ssize(definition.inputs)))) {
    if (argument_at(definition.inputs, i, std::ssize(inputs)).name == name) return &inputs[i];
  }
  return nullptr;
}

const Operand* Arguments::find_input(Role role) const {
  for (Index i : range(std::min(std::ssize(inputs), std::ssize(definition.inputs)))) {
    if (argument_at(definition.inputs, i, std::ssize(inputs)).role == role) return &inputs[i];
  }
  return nullptr;
}

const Operand& Arguments::input(std::string_view name) const {
  if (const Operand* found = find_input(name)) return *found;
  throw std::logic_error(fmt::format("{} has no input {}", node.op, name));
}

bool Check::has_error() const { return verdict_of(diagnostics) == Verdict::error; }

Diagnostic& Check::record(const Rule& rule, fmt::string_view found, fmt::format_args values) {
  return diagnostics.emplace_back(vdiagnose(rule, found, values));
}

}  // namespace tosaref
