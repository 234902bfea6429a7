#include <algorithm>

#include "conformance/catalogue/boundary.h"
#include "conformance/catalogue/catalogue.h"
#include "conformance/catalogue/draw.h"
#include "ops/node.h"
#include "ops/signature.h"

namespace tosaref {
namespace {

bool suits(const Boundary& boundary, const Rule& rule, Op op, const TypeRow& row) {
  const auto matches = [](DType wanted, DType given) {
    return wanted == DType::Unknown || wanted == given;
  };
  // A row that every device has cannot break this rule.
  if (&rule == &signature_rules::offered_by_device && row.needs == any_profile) return false;
  // The other limits are written for small tensors, and do not depend on the scales.
  const bool has_choice = !has_scales(op, find_operator(op)->rows.front());
  if (has_choice && has_scales(op, row) != boundary.is_for_scales) return false;
  return (boundary.operators == nullptr || boundary.operators(*find_operator(op))) &&
         std::ranges::equal(boundary.types, row.types, matches);
}

/// Whether the verdict is that of the specification alone.
bool suits_any_device(Op op, const Rule& rule) {
  // A file gives every shape_t rank 1, so only a graph that is built in memory can have another.
  const std::vector<Argument>& inputs = find_operator(op)->inputs;
  const auto ranked =
      std::ranges::find_if(inputs, [](const Argument& each) { return each.ranks.least > 0; });
  const bool is_rank_of_shape = &rule == &signature_rules::rank_in_range &&
                                (ranked == inputs.end() || ranked->type.fixed == DType::Size);
  return !is_rank_of_shape && !is_of(op, Family::custom) && rule.verdict != Verdict::not_run &&
         &rule != &signature_rules::offered_by_device &&
         &rule != &signature_rules::compile_time_constant;
}

void add_pair(std::vector<Recipe>& recipes, const std::string& name, Op op, const TypeRow& row,
              const Rule& rule, const Boundary& boundary, bool refits) {
  for (const Index over : {0, 1}) {
    const auto make = [op, &row, &boundary, refits, over](Random& /*random*/) {
      Sketch sketch = plain_sketch(op, row);
      boundary.edit(sketch, over);
      if (refits) sketch.fit_outputs();
      TestCase test = sketch.device_test();
      if (over == 0) test.accuracy = sketch.accuracy();
      return test;
    };
    recipes.push_back({name + (over == 0 ? "_holds" : "_broken"), op, make, row.needs, &rule,
                       over == 1, suits_any_device(op, rule), removed_name(op, row)});
  }
}

void add_rule(std::vector<Recipe>& recipes, Op op, const Rule& rule, SuiteSize size) {
  Index count = 0;
  for (const auto* table : {&signature_boundaries(), &window_boundaries(), &shape_boundaries(),
                            &value_boundaries(), &control_boundaries(), &draft_boundaries()}) {
    for (const Boundary& boundary : *table) {
      if (boundary.rule != rule.name) continue;
      std::string limit;
      for (const TypeRow& row : find_operator(op)->rows) {
        if (!suits(boundary, rule, op, row)) continue;
        if (limit.empty())
          limit = ++count == 1 ? rule.name : fmt::format("{}_{}", rule.name, count);
        add_pair(recipes, row_name(op, row) + "_" + limit, op, row, rule, boundary,
                 table != &signature_boundaries());
        if (size == SuiteSize::quick || row.is_from_sets) break;
      }
    }
  }
}

}  // namespace

void add_operator_rule_recipes(std::vector<Recipe>& recipes, SuiteSize size) {
  for (const Op op : all_operators()) {
    for (const Rule& rule : rules_of(*find_operator(op))) add_rule(recipes, op, rule, size);
  }
}

}  // namespace tosaref
