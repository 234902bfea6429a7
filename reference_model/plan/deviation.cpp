#include "reference_model/plan/deviation.h"

#include "ops/decode.h"
#include "ops/node.h"

namespace tosaref {
namespace {

constexpr Index most_terms = 1 << 24;
constexpr Rule sum_within_limit{Verdict::not_run, "datapath.length",
                                "at most 16,777,216 terms in a sum that a datapath makes"};
constexpr Rule replacement_used{
    Verdict::not_run, "run.replacement",
    "an operator of the graph that computes tensors, or the name of a result of one"};

bool allows(const RowFilter& rows, Op op, const SumTypes& types) {
  const auto has = [](const auto& list, auto item) {
    return list.empty() || std::ranges::count(list, item) > 0;
  };
  return has(rows.operators, op) && has(rows.input, types.input) &&
         (types.weight == DType::Unknown || has(rows.weight, types.weight)) &&
         has(rows.acc_type, types.accumulator) && has(rows.output, types.output);
}

const SumPath* sum_path_for(const Datapath& datapath, const Arguments& op) {
  // A double cannot hold an int64, and the deprecated operators on blocks have sums of their own.
  if (!has_dot_products(op.definition) || op.definition.takes(Role::scale) ||
      op.output().dtype() == DType::Int64)
    return nullptr;
  for (const auto& [rows, path] : datapath.sums) {
    if ((path.integer_bits > 0) == sums_integers(op) && allows(rows, op.node.op, sum_types_of(op)))
      return &path;
  }
  return nullptr;
}

kernels::SumRecipe recipe_for(const SumPath& path, const Arguments& op) {
  const DotProducts products = dot_products_of(op);
  if (products.length() > most_terms)
    fail(sum_within_limit, "{} terms in {}", products.length(), op.node.op);
  Shape sizes = products.window.kernel();
  sizes.push_back(products.depth);
  return {products, {path, sum_types_of(op)}, {path, sizes}};
}

SumPath::Flush flush_for(const Datapath& datapath, const Arguments& op) {
  // A SELECT only copies bits.
  if (!op.definition.is(Family::elementwise) || op.definition.is(Operation::select)) return {};
  const SumTypes types = sum_types_of(op);
  if (!is_floating_point(types.input) && !is_floating_point(types.output)) return {};
  for (const auto& [rows, flush] : datapath.elementwise) {
    if (allows(rows, op.node.op, types)) return flush;
  }
  return {};
}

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

/// One for the node's result comes before one for its operator.
const Replacement* replacement_for(const Options& options, const Region& region, const Node& node) {
  const Replacement* found = nullptr;
  for (const Replacement& each : options.replacements) {
    if (!can_be_replaced(node)) break;
    if (is_named(each, region, node)) return &each;
    if (each.name == to_string(node.op)) found = &each;
  }
  return found;
}

}  // namespace

SumTypes sum_types_of(const Arguments& op) {
  const Operand* weight = op.find_input(Role::weight);
  return {op.inputs.front().dtype(), weight == nullptr ? DType::Unknown : weight->dtype(),
          has_dot_products(op.definition) ? accumulator_of(op) : DType::Unknown,
          op.output().dtype()};
}

bool is_on_datapath(const Options& options, const Region& region, const Node& node) {
  if (!options.datapath || !has_dot_products(*find_operator(node.op))) return false;
  std::vector<Operand> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) inputs.emplace_back(region.values[input], nullptr);
  const Operand output(region.values[node.outputs.front()], nullptr);
  return sum_path_for(*options.datapath, {*find_operator(node.op), node, inputs, {&output, 1}}) !=
         nullptr;
}

Deviations plan_deviations(const CheckedGraph& checked, const Region& region) {
  const Options& options = checked.options;
  if (options.precise || (!options.datapath && options.replacements.empty())) return {};
  const CheckedRegion& known = checked.regions[checked.index_of(region)];
  Deviations deviations(region.nodes.size());
  for (Index id : range(std::ssize(region.nodes))) {
    const Node& node = region.nodes[id];
    Deviation deviation{.replacement = replacement_for(options, region, node)};
    if (deviation.replacement == nullptr && options.datapath && can_be_replaced(node) &&
        !node.inputs.empty()) {
      std::vector<Operand> inputs;
      for (const ValueId input : node.inputs)
        inputs.emplace_back(region.values[input],
                            known.is_known(input) ? region.values[input].data.data() : nullptr);
      const Operand output(region.values[node.outputs.front()], nullptr);
      const Arguments op(*find_operator(node.op), node, inputs, {&output, 1});
      if (const SumPath* path = sum_path_for(*options.datapath, op))
        deviation.sums.emplace(recipe_for(*path, op));
      deviation.flush = flush_for(*options.datapath, op);
    }
    if (deviation.sums || deviation.replacement != nullptr || deviation.flush != SumPath::Flush{})
      deviations[id] = std::make_unique<const Deviation>(std::move(deviation));
  }
  return deviations;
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
