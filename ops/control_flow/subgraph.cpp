#include "ops/control_flow/subgraph.h"

namespace tosaref {

TypeList types_of(std::span<const Operand> operands) {
  TypeList types;
  for (const Operand& operand : operands) types.push_back(operand.type());
  return types;
}

TypeList types_of(const Region& region, const std::vector<ValueId>& values) {
  TypeList types;
  for (const ValueId id : values) types.push_back(region.values[id].type);
  return types;
}

std::string to_string(const TypeList& types) {
  std::string text;
  for (const TensorType& type : types) text += (text.empty() ? "" : ", ") + to_string(type);
  return "(" + printable(text) + ")";
}

const Region* check_subgraph(Check& op, const std::string& name, std::span<const Operand> inputs) {
  const Region* region = op.environment.find_region(name);
  if (region == nullptr) {
    op.fail(subgraph_exists, "no region is called {}", quote(name));
  } else if (const TypeList taken = types_of(*region, region->inputs); taken != types_of(inputs)) {
    op.fail(subgraph_inputs_match, "{} takes {}, and is given {}", quote(name), to_string(taken),
            to_string(types_of(inputs)));
  }
  return region;
}

void check_subgraph_outputs(Check& op, const Region& region) {
  if (const TypeList given = types_of(region, region.outputs); given != types_of(op.outputs)) {
    op.fail(subgraph_outputs_match, "{} gives {}, and the operator's outputs are {}",
            quote(region.name), to_string(given), to_string(types_of(op.outputs)));
  }
}

void require_room_to_nest(const Call& op) {
  const Environment& environment = op.context.environment();
  const Index depth = op.context.nesting_depth() + 1;
  if (depth > environment.level().max_nesting) {
    fail(nesting_within_level, "depth {}, and level {} allows {}", depth, environment.level().name,
         environment.level().max_nesting);
  }
  if (depth > environment.limits().nesting) {
    fail(nesting_within_limit, "depth {}, past the limit of {}", depth,
         environment.limits().nesting);
  }
}

}  // namespace tosaref
