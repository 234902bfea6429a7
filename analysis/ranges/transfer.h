// One node's step in the analysis: from the ranges of its inputs to those of its outputs, and to
// the conditions under which it keeps its REQUIREs.
#pragma once

#include <optional>
#include <set>

#include "analysis/ranges/condition.h"
#include "analysis/ranges/ranges.h"
#include "ops/operator.h"
#include "reference_model/lone_operator.h"

namespace tosaref {

struct TransferOptions {
  int accumulator_bits = 0;  ///< 0 leaves each accumulator its type's
  Watchdog watchdog;
};

/// What the analysis has found at one node.
struct NodeBounds {
  std::vector<Condition> conditions;
  Interval accumulator;  ///< of integer sums: every partial sum, and the sum with the bias
  Interval result;       ///< of its first output
};

/// The ranges of the node's outputs, in the runs that break no rule. It adds to `bounds`.
std::vector<Ranges> transfer(const Region& region, const Node& node, std::vector<Ranges> given,
                             const TransferOptions& options, NodeBounds& bounds);

/// The same conditions, element by element, on the operands of a real run.
std::vector<Condition> conditions_in_run(const Region& region, const Node& node,
                                         const std::vector<Tensor>& operands,
                                         const TransferOptions& options);

/// What the rule for a family of operators works with. A REQUIRE that it neither states nor rules
/// out stays open.
class Transfer : public Arguments {
 public:
  Transfer(const Arguments& arguments, std::vector<Ranges> given, const TransferOptions& options)
      : Arguments(arguments), given(std::move(given)), options(options) {}

  /// The first input with the role. Without one, zeros.
  [[nodiscard]] Ranges of(Role role) const;
  /// The zero point with this role. Only an int8 one can be other than 0 in a valid graph.
  [[nodiscard]] Interval zero_point(Role role) const {
    return find_input(role)->dtype() == DType::Int8 ? of(role)[0] : Interval{0, 0};
  }
  [[nodiscard]] bool gives_floats() const { return is_floating_point(output().dtype()); }

  /// The operator's REQUIRE for the hazard holds if `allowed` covers `found`, in a cell of `grid`.
  void require(Hazard hazard, std::string_view subject, const Interval& found,
               const Interval& allowed, Index cell);
  void require(const Condition& condition);
  void rule_out(Hazard hazard) { settled.insert(hazard); }
  [[nodiscard]] const Rule& rule_for(Hazard hazard) const;

  /// An accumulator of the type holds these integers on its way to a cell's sum.
  void accumulate(const Interval& sums, DType accumulator, Index cell);

  /// This operator, on other operands.
  [[nodiscard]] std::vector<Tensor> run(const std::vector<Tensor>& operands,
                                        const std::vector<TensorType>& results) const;

  std::vector<Ranges> given;  ///< by input, within their legal values
  const TransferOptions& options;
  Index most_cells = usual_cells;
  Shape grid;  ///< of the output; the rule chooses it
  NodeBounds bounds;
  std::set<Hazard> settled{Hazard::none};
};

// The rules. Each gives the ranges of the first output, or none if it knows nothing better than the
// type's.
using Outcome = std::optional<Ranges>;

Outcome elementwise_ranges(Transfer& op);
Outcome integer_ranges(Transfer& op);
Outcome product_ranges(Transfer& op);
Outcome pool_ranges(Transfer& op);
Outcome reduction_ranges(Transfer& op);
Outcome resampled_ranges(Transfer& op);
Outcome moved_ranges(Transfer& op);
Outcome indexed_ranges(Transfer& op);

/// Gives the output a grid as fine as those of these inputs, and returns their intervals on it.
std::vector<std::vector<Interval>> aligned_cells(Transfer& op, Index input_count);

/// The ranges in which each cell is function(the intervals of the first `Count` inputs, cell).
template <std::size_t Count, class Function>
Ranges map_cells(Transfer& op, Function function) {
  const std::vector<std::vector<Interval>> inputs = aligned_cells(op, Count);
  std::vector<Interval> cells(op.grid.count());
  for (Index cell : range(std::ssize(cells))) {
    cells[cell] = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return function(inputs[I][cell]..., cell);
    }
    (std::make_index_sequence<Count>());
  }
  return {op.grid, std::move(cells)};
}

/// Where a monotone operator can have its extremes: at the ends, next to zero, and at NaN.
std::vector<double> turning_points(const Interval& interval, bool is_float);

}  // namespace tosaref
