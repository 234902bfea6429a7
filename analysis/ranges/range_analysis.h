// Bounds on every tensor of a graph that hold for all inputs, and for any number of runs.
#pragma once

#include "analysis/ranges/transfer.h"
#include "reference_model/check/checked_graph.h"

namespace tosaref {

struct AnalysisOptions : TransferOptions {
  std::vector<Interval> inputs;  ///< in the graph's order; if empty, their types' ranges
  /// Is shown each result, as often as the analysis passes its node.
  std::function<void(const Value&, const Ranges&)> on_result;
};

/// By region and by node. A node that no run can reach has an empty result, and no conditions.
using GraphBounds = std::vector<std::vector<NodeBounds>>;

/// For a graph that has passed its check, with all its shapes resolved. Throws a Failure if
/// any branch nests too deep.
GraphBounds analyse_ranges(const CheckedGraph& checked, const AnalysisOptions& options);

}  // namespace tosaref
