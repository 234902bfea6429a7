#include "ops/operator.h"

namespace tosaref {

// Each operator's file has a namespace of its name.
#define TOSAREF_DECLARE(NAME) \
  namespace ops::NAME {       \
  Operator define();          \
  }
TOSAREF_OPERATORS(TOSAREF_DECLARE)
#undef TOSAREF_DECLARE

namespace {

/// A row is no older than its operator or its extensions, and goes when its operator does.
Operator completed(Operator definition) {
  for (TypeRow& each : definition.rows) {
    if (definition.versions.is_draft() || needs_draft(each.needs))
      each.versions.added = SpecVersion::v1_1;
    each.versions.removed = std::min(each.versions.removed, definition.versions.removed);
    if (each.versions.is_draft()) each.needs = each.needs | draft;
  }
  return definition;
}

// Built on first use: a run should not pay for operators that its graph lacks.
template <Operator (*Define)()>
const Operator* definition() {
  static const Operator built = completed(Define());
  return &built;
}

}  // namespace

bool Operator::takes(Role role) const {
  return std::ranges::count(inputs, role, &Argument::role) > 0;
}

bool Operator::gives(Role role) const {
  return std::ranges::count(outputs, role, &Argument::role) > 0;
}

bool Operator::has_attribute(std::string_view name) const {
  return std::ranges::count(attributes, name, &AttributeUse::name) > 0;
}

bool Operator::can_break(const Rule& rule) const {
  return std::ranges::any_of(rules, [&](const Rule& each) { return &each == &rule; });
}

bool Operator::broadcasts() const {
  const auto is_operand = [](const Argument& each) {
    return !each.is_constant && each.role != Role::scale;
  };
  return is(Family::elementwise) && std::ranges::count_if(inputs, is_operand) > 1;
}

const Operator* find_operator(Op op) {
  switch (op) {
#define TOSAREF_CASE(NAME) \
  case Op::NAME: return definition<ops::NAME::define>();
    TOSAREF_OPERATORS(TOSAREF_CASE)
#undef TOSAREF_CASE
    default: return nullptr;
  }
}

const Argument& argument_at(const std::vector<Argument>& arguments, Index position, Index count) {
  const Index optional =
      std::ranges::find(arguments, true, &Argument::is_optional) - arguments.begin();
  const bool skips = position >= optional && count < std::ssize(arguments);
  return arguments[std::min<Index>(position + (skips ? 1 : 0), std::ssize(arguments) - 1)];
}

bool may_be_inexact(const Arguments& op) {
  if (op.definition.is(Operation::rescale))
    return op.attributes.rounding_mode == Rounding::INEXACT_ROUND;
  return op.definition.accuracy != nullptr && is_floating_point(op.output().dtype());
}

std::vector<Op> all_operators() {
#define TOSAREF_ITEM(NAME) Op::NAME,
  return {TOSAREF_OPERATORS(TOSAREF_ITEM)};
#undef TOSAREF_ITEM
}

}  // namespace tosaref
