#include "analysis/ranges/transfer.h"

#include "analysis/reached_sums.h"
#include "ops/decode.h"
#include "ops/node_operands.h"

namespace tosaref {
namespace {

/// States that each operand has legal values, and then keeps it to them.
void keep_to_legal_values(Transfer& op) {
  op.rule_out(Hazard::illegal_value);
  for (Index i : range(std::ssize(op.inputs))) {
    const Argument& argument = argument_at(op.definition.inputs, i, std::ssize(op.inputs));
    // A wrong zero point is an error, and breaks no REQUIRE.
    if (argument.legal == nullptr || is_zero_point(argument.role)) continue;
    const LegalValues legal = argument.legal->values(op, op.inputs[i]);
    const Interval allowed{legal.least, legal.most,
                           legal.allows_nan && is_floating_point(op.inputs[i].dtype())};
    if (legal.allows_zero && allowed.covers(whole_range(op.inputs[i].dtype()))) continue;

    Ranges& given = op.given[i];
    const Rule* rule = argument.legal->rule;
    Condition condition{.rule = rule != nullptr ? rule : &op.rule_for(Hazard::illegal_value),
                        .subject = argument.name,
                        .allowed = allowed,
                        .forbids_zero = !legal.allows_zero,
                        .operand = i,
                        .grid = given.grid()};
    std::vector<Condition> worst;
    for (; condition.cell < given.count(); ++condition.cell) {
      condition.found = given[condition.cell];
      keep_worst(worst, condition);
    }
    const bool holds = worst.front().holds();
    // The graph's check has decided that of a constant parameter.
    if (!holds || !given.is_known() || !argument.is_constant) op.require(worst.front());
    if (holds) continue;
    const Shape grid = affordable(given.grid(), op.most_cells);
    std::vector<Interval> cells = given.on(grid);
    for (Interval& cell : cells) cell = clipped(cell, allowed);
    given = {grid, std::move(cells)};
  }
}

Outcome by_family(Transfer& op) {
  const auto has_blocks = [](const Operand& each) { return is_block_scaled(each.dtype()); };
  const bool is_scaled = op.definition.takes(Role::scale) || op.definition.gives(Role::scale) ||
                         std::ranges::any_of(op.inputs, has_blocks) ||
                         std::ranges::any_of(op.outputs, has_blocks);
  if (op.definition.is(Family::indexed)) return indexed_ranges(op);
  if (is_scaled) return {};
  switch (op.definition.family) {
    case Family::elementwise: return elementwise_ranges(op);
    case Family::product: return product_ranges(op);
    case Family::window: return pool_ranges(op);
    case Family::reduction: return reduction_ranges(op);
    case Family::resampling: return resampled_ranges(op);
    case Family::movement: return moved_ranges(op);
    default: return {};
  }
}

Outcome apply_rule(Transfer& op) {
  // The graph's walk follows the variables.
  op.rule_out(Hazard::undeclared_variable);
  op.rule_out(Hazard::unwritten_variable);
  if (!op.outputs.empty() && op.gives_floats()) op.rule_out(Hazard::overflow);

  const Operand* row_count = op.find_input(Role::row_count);
  Outcome outcome;
  if (row_count == nullptr || row_count->is_known()) {
    keep_to_legal_values(op);
    outcome = by_family(op);
  }
  for (const Rule& rule : op.definition.rules) {
    if (rule.verdict == Verdict::unpredictable && !op.settled.contains(rule.hazard))
      op.require(unless(true, rule, "the analysis has no bound for it"));
  }
  return outcome;
}

/// The sums of known operands are worked out, not bounded.
void accumulate_exactly(Transfer& op) {
  const DotProducts products = dot_products_of(op);
  const ReachedSums sums = reached_sums(op, op.options.watchdog);
  op.grid = op.output().shape();
  op.accumulate(Interval::only(sums.range.least), products.accumulator, sums.lowest_element);
  op.accumulate(Interval::only(sums.range.most), products.accumulator, sums.highest_element);
}

/// The outputs of a node whose operands are known. None if it breaks a rule.
std::vector<Ranges> folded(Transfer& op) {
  if (op.definition.is(Family::custom) || !std::ranges::all_of(op.given, &Ranges::is_known))
    return {};
  std::vector<Tensor> operands;
  std::vector<TensorType> types;
  std::ranges::transform(op.given, std::back_inserter(operands), &Ranges::known);
  std::ranges::transform(op.outputs, std::back_inserter(types), &Operand::type);
  if (op.definition.is(Operation::copy) && !op.definition.takes(Role::scale))
    return {Ranges({types.front(), operands.front().data})};

  std::vector<Tensor> results;
  const bool is_valid = runs_validly([&] { results = op.run(operands, types); });
  if (is_valid && sums_integers(op)) accumulate_exactly(op);
  return {results.begin(), results.end()};
}

NodeOperands operands_for(const Region& region, const Node& node,
                          const std::vector<Ranges>& given) {
  std::vector<Tensor> tensors;
  tensors.reserve(given.size());
  for (const Ranges& each : given) tensors.push_back(each.known());
  return {region, node, tensors};
}

}  // namespace

std::vector<Ranges> transfer(const Region& region, const Node& node, std::vector<Ranges> given,
                             const TransferOptions& options, NodeBounds& bounds) {
  const NodeOperands operands = operands_for(region, node, given);
  Transfer op(operands.arguments(), std::move(given), options);
  std::vector<Ranges> results = folded(op);
  if (results.empty()) {
    const Outcome outcome = apply_rule(op);
    for (const Operand& output : op.outputs)
      results.push_back(outcome && results.empty() ? *outcome : Ranges::whole(output.type()));
  }
  for (const Condition& each : op.bounds.conditions) keep_worst(bounds.conditions, each);
  bounds.accumulator |= op.bounds.accumulator;
  return results;
}

std::vector<Condition> conditions_in_run(const Region& region, const Node& node,
                                         const std::vector<Tensor>& operands,
                                         const TransferOptions& options) {
  const NodeOperands shown(region, node, operands);
  Transfer op(shown.arguments(), {operands.begin(), operands.end()}, options);
  op.most_cells = 1 << 20;
  if (sums_integers(op)) {
    accumulate_exactly(op);
  } else {
    apply_rule(op);
  }
  return op.bounds.conditions;
}

Ranges Transfer::of(Role role) const {
  const Operand* found = find_input(role);
  return found == nullptr ? Ranges(0, {0, 0}) : given[found - inputs.data()];
}

const Rule& Transfer::rule_for(Hazard hazard) const {
  for (const Rule& rule : definition.rules) {
    if (rule.hazard == hazard) return rule;
  }
  throw std::logic_error(fmt::format("{} lists no rule for a hazard that it has", node.op));
}

void Transfer::require(Hazard hazard, std::string_view subject, const Interval& found,
                       const Interval& allowed, Index cell) {
  rule_out(hazard);
  require({.rule = &rule_for(hazard),
           .subject = subject,
           .found = found,
           .allowed = allowed,
           .grid = grid,
           .cell = cell});
}

void Transfer::require(const Condition& condition) { keep_worst(bounds.conditions, condition); }

void Transfer::accumulate(const Interval& sums, DType accumulator, Index cell) {
  const Interval allowed = whole_range(accumulator);
  require(Hazard::overflow, "a sum", sums, allowed, cell);
  bounds.accumulator |= sums;
  const int bits = options.accumulator_bits;
  if (bits > 0 && bits < bit_width(accumulator))
    require({.rule = &fits_accumulator,
             .subject = "a sum",
             .found = sums,
             .allowed = signed_range(bits),
             .grid = grid,
             .cell = cell});
}

std::vector<Tensor> Transfer::run(const std::vector<Tensor>& operands,
                                  const std::vector<TensorType>& results) const {
  LoneOperator lone(node.op, operands, results, attributes);
  lone.options.threads = 1;
  lone.watchdog = options.watchdog;
  return lone.run();
}

std::vector<std::vector<Interval>> aligned_cells(Transfer& op, Index input_count) {
  const std::span used = std::span(op.given).first(input_count);
  op.grid = Shape(op.output().rank(), 1);
  for (const Ranges& each : used) op.grid = common_grid(op.grid, each.grid());
  op.grid = affordable(op.grid, op.most_cells);
  std::vector<std::vector<Interval>> cells;
  for (const Ranges& each : used) cells.push_back(each.on(op.grid));
  return cells;
}

std::vector<double> turning_points(const Interval& interval, bool is_float) {
  std::vector<double> points{interval.least};
  if (interval.most != interval.least) points.push_back(interval.most);
  if (is_float && interval.has(0)) points.insert(points.end(), {-0.0, 0.0});
  for (const double near_zero : {-1.0, 0.0, 1.0}) {
    if (!is_float && interval.least < near_zero && near_zero < interval.most)
      points.push_back(near_zero);
  }
  if (interval.has_nan) points.push_back(std::numeric_limits<double>::quiet_NaN());
  return points;
}

}  // namespace tosaref
