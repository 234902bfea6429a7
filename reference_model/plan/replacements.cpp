#include "reference_model/plan/replacements.h"

#include "ops/operator.h"

namespace tosaref {
namespace {

constexpr Rule replacement_used{
    Verdict::not_run, "run.replacement",
    "an operator of the graph that computes tensors, or the name of a result of one"};

bool can_be_replaced(const Node& node) {
  const Operator& definition = *find_operator(node.op);
  return !definition.is(Family::constant) && !definition.is(Family::shape) &&
         !definition.is(Family::control) && !definition.is(Family::variable) &&
         !definition.is(Operation::copy) && !node.outputs.empty();
}

bool is_named(const Replacement& replacement, const Region& region, const Node& node) {
  return std::ranges::any_of(
      node.outputs, [&](ValueId id) { return region.values[id].name == replacement.name; });
}

}  // namespace

const Replacement* replacement_for(const Options& options, const Region& region, const Node& node) {
  if (!can_be_replaced(node)) return nullptr;
  const Replacement* found = nullptr;
  for (const Replacement& each : options.replacements) {
    if (is_named(each, region, node)) return &each;
    if (each.name == to_string(node.op)) found = &each;
  }
  return found;
}

void require_replacements_used(const CheckedGraph& checked) {
  for (const Replacement& replacement : checked.options.replacements) {
    const auto has_it = [&](const Region& region) {
      return std::ranges::any_of(region.nodes, [&](const Node& node) {
        return can_be_replaced(node) &&
               (is_named(replacement, region, node) || replacement.name == to_string(node.op));
      });
    };
    if (std::ranges::none_of(checked.graph.regions, has_it))
      fail(replacement_used, "{}", quote(replacement.name));
  }
}

}  // namespace tosaref
