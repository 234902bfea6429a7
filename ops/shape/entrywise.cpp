#include "ops/shape/entrywise.h"

namespace tosaref {

void check_length(Check& op, Index length) {
  if (length <= op.level.max_shape_len) return;
  op.fail(length_within_level, "{} entries, and level {} allows {}", length, op.level.name,
          op.level.max_shape_len);
}

Shapes same_length(Check& op) {
  const Operand& first = op.inputs.front();
  const Operand& last = op.inputs.back();
  check_length(op, first.count());
  if (first.count() != last.count())
    op.fail(lengths_equal, "{} and {}", first.entries(), last.entries());
  return {first.shape()};
}

Operator entrywise_operator(Operation operation, std::initializer_list<const char*> inputs,
                            Loops loops, const Rules& rules) {
  Operator definition{.family = Family::shape,
                      .operation = operation,
                      .versions = since_1_1,
                      .outputs = {{"output", DType::Size, rank(1)}},
                      .rows = {row(loops, ext_shape)},
                      .rules = {length_within_level},
                      .check = same_length};
  for (const char* name : inputs) definition.inputs.push_back(constant_shape(name));
  if (inputs.size() > 1) definition.rules.emplace_back(lengths_equal);
  definition.rules.insert(definition.rules.end(), rules.begin(), rules.end());
  return definition;
}

Index as_entry(const Call& op, Int128 exact, const char* step, const char* formula, Index a,
               Index b) {
  const Level& level = op.context.environment().level();
  if (exact > level.max_size() || exact < -level.max_size() - 1) {
    fail(entries_within_level, "{} from {} and {}, and level {} allows up to {}", exact, a, b,
         level.name, level.max_size());
  }
  return noted(static_cast<Index>(exact), step, formula, a, b);
}

}  // namespace tosaref
