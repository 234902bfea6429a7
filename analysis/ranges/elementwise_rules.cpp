// The ranges of elementwise operators. Most are monotone, and so need no arithmetic here: their own
// loops run on the ends of the ranges.

#include "analysis/ranges/transfer.h"
#include "quant/maths.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

/// Each cell's combinations of turning points, as lists of operands.
struct Corners {
  std::vector<std::vector<double>> operands;
  std::vector<Index> cells;
};

Corners corners_of(Transfer& op, Index operand_count) {
  const std::vector<std::vector<Interval>> inputs = aligned_cells(op, operand_count);
  const bool is_float = is_floating_point(op.inputs.front().dtype());
  const bool is_square =
      op.definition.is(Operation::multiply) && op.node.inputs[0] == op.node.inputs[1];
  Corners corners{std::vector<std::vector<double>>(operand_count)};
  for (Index cell : range(op.grid.count())) {
    for (const double a : turning_points(inputs.front()[cell], is_float)) {
      const bool has_own = operand_count == 2 && !is_square;
      for (const double b : has_own ? turning_points(inputs[1][cell], is_float) : std::vector{a}) {
        corners.operands[0].push_back(a);
        if (operand_count == 2) corners.operands[1].push_back(b);
        corners.cells.push_back(cell);
      }
    }
  }
  return corners;
}

Ranges monotone_ranges(Transfer& op) {
  const Index operand_count =
      std::ranges::count(op.definition.inputs, false, &Argument::is_constant);
  const Corners corners = corners_of(op, operand_count);
  const Shape shape{std::ssize(corners.cells)};
  std::vector<Tensor> operands;
  for (Index i : range(std::ssize(op.inputs))) {
    // Only floats come here with a shift or a zero point, and theirs is 0.
    operands.push_back(i < operand_count
                           ? tensor_of({op.inputs[i].dtype(), shape}, corners.operands[i])
                           : tensor_of(op.inputs[i].type(), {0}));
  }
  const DType dtype = op.output().dtype();
  const Ranges results(op.run(operands, {{dtype, shape}}).front());

  const Interval whole = whole_range(dtype);
  std::vector<Interval> cells(op.grid.count());
  for (Index i : range(shape.count())) {
    Interval& cell = cells[corners.cells[i]];
    const Interval result = results[i];
    if (!result.has_nan) cell |= result;
    cell.has_nan |= result.has_nan;
    // In a type without infinities, a NaN may stand for an overflow, and hide the numbers below it.
    if (result.has_nan && whole.most < unbounded) cell = whole;
  }
  for (Interval& cell : cells) {
    if (cell.is_empty()) cell |= {0, 0};
  }
  return {op.grid, std::move(cells)};
}

Ranges power_ranges(Transfer& op) {
  const NumberFormat format = format_of(op.output().dtype());
  op.rule_out(Hazard::power_of_zero);
  return map_cells<2>(op, [&](const Interval& base, const Interval& exponent, Index /*cell*/) {
    op.require(unless(base.has(0) && exponent.least <= 0, op.rule_for(Hazard::power_of_zero),
                      "the base may be 0, with an exponent of 0 or less"));
    Interval powers;
    for (const double x : {base.least, base.most}) {
      for (const double y : {exponent.least, exponent.most})
        powers |= Interval::only(maths::pow(std::fabs(x), y));
    }
    // Nothing shows that the rounded function is monotone, so each end moves out by two ULPs.
    const auto slack = [&](double end) { return 2 * format.ulp(std::max(end, format.normal_min)); };
    const double least = std::min(powers.least, format.highest);
    const double most = powers.most + slack(powers.most);
    return Interval{std::max(least - slack(least), 0.0), most > format.highest ? unbounded : most};
  });
}

Interval equality(const Interval& a, const Interval& b, Index /*cell*/) {
  if (a.most < b.least || b.most < a.least) return {0, 0};
  return {a.is_single() && b.is_single() ? 1.0 : 0, 1};
}

Interval selection(const Interval& condition, const Interval& a, const Interval& b,
                   Index /*cell*/) {
  return (condition.has(1) ? a : Interval{}) | (condition.has(0) ? b : Interval{});
}

Interval sinusoid(const Interval& angle, Index /*cell*/) {
  return {-1, 1, angle.has_nan || angle.magnitude() == unbounded};
}

}  // namespace

Outcome elementwise_ranges(Transfer& op) {
  switch (op.definition.operation) {
    case Operation::test_equality: return map_cells<2>(op, equality);
    case Operation::select: return map_cells<3>(op, selection);
    case Operation::sinusoid: return map_cells<1>(op, sinusoid);
    case Operation::power: return power_ranges(op);
    default: break;
  }
  if (!op.gives_floats() && !is_floating_point(op.inputs.front().dtype())) {
    if (Outcome outcome = integer_ranges(op)) return outcome;
  }
  if (op.definition.is_monotone || op.definition.is(Operation::cast)) return monotone_ranges(op);
  return {};
}

}  // namespace tosaref
