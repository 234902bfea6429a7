#include "reference_model/plan/deviation.h"

#include "ops/decode.h"
#include "ops/node.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

constexpr Index most_terms = 1 << 24;
constexpr Rule sum_within_limit{Verdict::not_run, "datapath.length",
                                "at most 16,777,216 terms in a sum that a datapath makes"};
constexpr Rule datapath_used{
    Verdict::valid, "datapath.unused",
    "an entry for its operators and types. Without one, the arithmetic is tosaref's own"};
constexpr Rule flush_possible{Verdict::not_run, "datapath.flush",
                              "an elementwise operator other than SELECT, and fp32, fp16 or bf16"};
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

/// A SELECT only copies bits.
bool can_flush(const Operator& definition) {
  return definition.is(Family::elementwise) && !definition.is(Operation::select);
}

SumPath::Flush flush_for(const Datapath& datapath, const Arguments& op) {
  if (!can_flush(op.definition)) return {};
  const SumTypes types = sum_types_of(op);
  if (!format_of(types.input).may_flush && !format_of(types.output).may_flush) return {};
  for (const auto& [rows, flush] : datapath.elementwise) {
    if (allows(rows, op.node.op, types)) return flush;
  }
  return {};
}

/// Asks a question of the node's arguments. With `known`, they have the values of its constants.
template <class Question>
auto ask(const Region& region, const Node& node, Question question,
         const CheckedRegion* known = nullptr) {
  std::vector<Operand> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) {
    const Value& input = region.values[id];
    inputs.emplace_back(input,
                        known != nullptr && known->is_known(id) ? input.data.data() : nullptr);
  }
  const Operand output(region.values[node.outputs.front()], nullptr);
  return question(Arguments(*find_operator(node.op), node, inputs, {&output, 1}));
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
  if (!can_be_replaced(node)) return nullptr;
  const Replacement* found = nullptr;
  for (const Replacement& each : options.replacements) {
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
  return options.datapath && has_dot_products(*find_operator(node.op)) &&
         ask(region, node,
             [&](const Arguments& op) { return sum_path_for(*options.datapath, op) != nullptr; });
}

bool describes_any_node(const Datapath& datapath, const Graph& graph) {
  const auto describes = [&](const Arguments& op) {
    return sum_path_for(datapath, op) != nullptr || flush_for(datapath, op) != SumPath::Flush{};
  };
  return std::ranges::any_of(graph.regions, [&](const Region& region) {
    return std::ranges::any_of(region.nodes, [&](const Node& node) {
      return can_be_replaced(node) && !node.inputs.empty() && ask(region, node, describes);
    });
  });
}

std::vector<Diagnostic> datapath_warnings(const Options& options, const Graph& graph) {
  if (!options.datapath || describes_any_node(*options.datapath, graph)) return {};
  return {diagnose(datapath_used, "{} describes no operator of the graph",
                   quote(options.datapath->name))};
}

void require_flushes_possible(const Datapath& datapath) {
  for (const auto& [rows, flush] : datapath.elementwise) {
    for (const Op op : rows.operators) {
      if (!can_flush(*find_operator(op))) fail(flush_possible, "{} in elementwise.operators", op);
    }
    // An entry that flushes both sides may take effect on either, so it needs no check.
    if (flush.inputs == flush.output) continue;
    for (const DType dtype : flush.inputs ? rows.input : rows.output) {
      if (!format_of(dtype).may_flush) fail(flush_possible, "a flush of {}", dtype);
    }
  }
}

Deviations plan_deviations(const CheckedGraph& checked, const Region& region) {
  const Options& options = checked.options;
  if (options.precise || (!options.datapath && options.replacements.empty())) return {};
  const CheckedRegion& known = checked.regions[checked.index_of(region)];
  Deviations deviations(region.nodes.size());
  for (Index id : range(std::ssize(region.nodes))) {
    const Node& node = region.nodes[id];
    Deviation deviation{.replacement = replacement_for(options, region, node)};
    const auto follow_datapath = [&](const Arguments& op) {
      if (const SumPath* path = sum_path_for(*options.datapath, op))
        deviation.sums.emplace(recipe_for(*path, op));
      deviation.flush = flush_for(*options.datapath, op);
    };
    if (deviation.replacement == nullptr && options.datapath && can_be_replaced(node) &&
        !node.inputs.empty())
      ask(region, node, follow_datapath, &known);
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
