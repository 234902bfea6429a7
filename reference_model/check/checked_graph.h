#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/diagnostic.h"
#include "ops/context.h"
#include "ops/type_row.h"
#include "reference_model/check/dataflow.h"
#include "reference_model/check/variables.h"
#include "reference_model/options.h"

namespace tosaref {

struct CheckedNode {
  const TypeRow* row = nullptr;
  /// Some of the operator's rules are about values that only a run will bring.
  bool is_checked_in_each_run = false;
};

struct CheckedRegion {
  /// Whether the value's `data` has its elements before any run.
  [[nodiscard]] bool is_known(ValueId id) const {
    return flow.source[id] == Source::constant || is_folded[id];
  }

  Dataflow flow;
  std::vector<CheckedNode> nodes;
  /// For each value: whether the check has run the shape operator that gives it.
  std::vector<bool> is_folded;
  bool is_checked = false;
};

/// A graph, and what check_graph() has found out about it without running it.
class CheckedGraph final : public Environment {
 public:
  /// Nothing is checked yet.
  CheckedGraph(Graph graph, Options options);
  CheckedGraph(CheckedGraph&&) = default;

  [[nodiscard]] const Level& level() const override { return options.level; }
  [[nodiscard]] const Limits& limits() const override { return options.limits; }
  [[nodiscard]] const Region* find_region(std::string_view name) const override;
  [[nodiscard]] const CustomOperator* find_custom(std::string_view domain,
                                                  std::string_view name) const override;

  [[nodiscard]] Index index_of(const Region& region) const {
    return &region - graph.regions.data();
  }
  [[nodiscard]] Index count_regions_called(std::string_view name) const;

  /// False if a fault has kept some node from its type row, so that `needs` may be too little.
  [[nodiscard]] bool has_all_rows() const;

  /// Adds a diagnostic about a tensor, or about a node.
  Diagnostic& report(const Value& value, Diagnostic diagnostic);
  void report(const Region& region, NodeId node, Diagnostic diagnostic);

  Graph graph;  ///< with each dynamic shape resolved that can be
  Options options;
  std::vector<Diagnostic> diagnostics;
  std::vector<CheckedRegion> regions;
  Variables variables;
  /// What every device that can run the graph offers. No profile means that either will do.
  Features needs;
  /// How deep control flow nests, if every branch is taken.
  Index deepest_nesting = 0;

 private:
  struct Named {
    Index first;
    Index count = 0;
  };

  std::unordered_map<std::string_view, Named> region_names_;
};

}  // namespace tosaref
