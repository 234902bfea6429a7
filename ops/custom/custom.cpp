// CUSTOM: an operator that a plug-in defines.

#include "ops/custom/custom.h"

#include "ops/operator.h"

namespace tosaref::ops::CUSTOM {
namespace {

constexpr Rule precise_mode_off{Verdict::not_run, "precise_mode_off",
                                "no --precise_mode, because a plug-in does not compute in fp64"};

const CustomOperator* find(const Environment& environment, const Attributes& attributes) {
  return environment.find_custom(attributes.domain_name, attributes.operator_name);
}

Shapes check(Check& op) {
  if (const CustomOperator* custom = find(op.environment, op.attributes)) {
    custom->check(op);
  } else {
    op.fail(plugin_loaded, "nothing implements {} of domain {}", quote(op.attributes.operator_name),
            quote(op.attributes.domain_name));
  }
  return {};
}

void loops(Call& op) {
  const auto is_widened = [](const Operand& each) {
    return is_floating_point(each.dtype()) && !is_supported(each.dtype());
  };
  if (std::ranges::any_of(op.inputs, is_widened) || std::ranges::any_of(op.outputs, is_widened)) {
    fail(precise_mode_off, "{} has float operands", quote(op.attributes.operator_name));
  }
  find(op.context.environment(), op.attributes)->run(op);
}

}  // namespace

Operator define() {
  return {
      .family = Family::custom,
      .inputs = {tensor_list("input_list")},
      .attributes = {"operator_name", "domain_name", "implementation_attrs"},
      .outputs = {tensor_list("output_list")},
      .rows = {row(loops, any_profile)},
      .rules = {plugin_loaded, precise_mode_off, plugin_accepts_arguments, plugin_accepts_values},
      .check = check,
  };
}

}  // namespace tosaref::ops::CUSTOM
