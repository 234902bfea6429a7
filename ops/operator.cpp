#include "ops/operator.h"

namespace tosaref {

#define TOSAREF_DECLARE(NAME) \
  template <>                 \
  Operator define<Op::NAME>();
TOSAREF_OPERATORS(TOSAREF_DECLARE)
#undef TOSAREF_DECLARE

namespace {

Operator completed(Op op, Operator definition) {
  for (TypeRow& each : definition.rows) {
    if (is_draft(op) || needs_draft(each.needs)) each.needs = each.needs | draft;
  }
  return definition;
}

// Built on first use: a run should not pay for operators that its graph lacks.
template <Op op>
const Operator* definition() {
  static const Operator built = completed(op, define<op>());
  return &built;
}

}  // namespace

const Operator* find_operator(Op op) {
  switch (op) {
#define TOSAREF_CASE(NAME) \
  case Op::NAME: return definition<Op::NAME>();
    TOSAREF_OPERATORS(TOSAREF_CASE)
#undef TOSAREF_CASE
    default: return nullptr;
  }
}

const Argument& argument_at(const std::vector<Argument>& arguments, Index position, Index count) {
  const Index optional =
      std::ranges::find(arguments, true, &Argument::is_optional) - arguments.begin();
  const bool skips = position >= optional && count < std::ssize(arguments);
  return arguments[std::min(position + (skips ? 1 : 0), std::ssize(arguments) - 1)];
}

bool may_be_inexact(const Arguments& op) {
  if (op.node.op == Op::RESCALE) return op.attributes.rounding_mode == Rounding::inexact;
  return op.definition.accuracy != nullptr && is_floating_point(op.output().dtype());
}

std::vector<Op> all_operators() {
#define TOSAREF_ITEM(NAME) Op::NAME,
  return {TOSAREF_OPERATORS(TOSAREF_ITEM)};
#undef TOSAREF_ITEM
}

}  // namespace tosaref
