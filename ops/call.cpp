#include "ops/call.h"

#include <stdexcept>

#include "ops/operator.h"

namespace tosaref {

const Operand& Arguments::input(std::string_view name) const {
  for (Index i : range(std::ssize(definition.inputs))) {
    if (definition.inputs[i].name == name) return inputs[i];
  }
  throw std::logic_error(fmt::format("{} has no input {}", node.op, name));
}

bool Check::has_error() const { return verdict_of(diagnostics) == Verdict::error; }

Diagnostic& Check::record(const Rule& rule, fmt::string_view found, fmt::format_args values) {
  return diagnostics.emplace_back(vdiagnose(rule, found, values));
}

}  // namespace tosaref
