#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "ops/operator.h"
#include "reference_model/dataflow.h"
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
  std::vector<bool>
      is_folded;  ///< for each value: the check has run the shape operator that gives it
  bool is_checked = false;
};

/// A graph, and all that can be found out about it without running it.
class CheckedGraph final : public Environment {
 public:
  /// Applies every rule to every region. A broken rule goes into `diagnostics`, and is not thrown.
  CheckedGraph(Graph graph, Options options);
  CheckedGraph(const CheckedGraph&) = delete;
  CheckedGraph& operator=(const CheckedGraph&) = delete;

  [[nodiscard]] const Level& level() const override { return options.level; }
  [[nodiscard]] const Limits& limits() const override { return options.limits; }
  [[nodiscard]] const Region* find_region(std::string_view name) const override;
  [[nodiscard]] const CustomOperator* find_custom(std::string_view domain,
                                                  std::string_view name) const override;

  [[nodiscard]] Index index_of(const Region& region) const {
    return &region - graph.regions.data();
  }
  /// False if a fault has kept some node from its type row, so that `needs` may be too little.
  [[nodiscard]] bool has_all_rows() const;

  /// The position in `variables` of the variable with this name, or -1.
  [[nodiscard]] Index find_variable(std::string_view name) const;

  /// Whether it is a variable that several regions have.
  [[nodiscard]] bool is_shared(const Value& value) const;

  /// Null if all shapes are known. In a valid graph, only an open input keeps any from that.
  [[nodiscard]] const Value* first_open_value() const;

  Graph graph;  ///< with the shapes that follow; in precise mode, widened once it has passed the
                ///< check
  const Options options;
  std::vector<Diagnostic> diagnostics;
  std::vector<CheckedRegion> regions;
  /// One declaration of each variable: the first that has initial data, if any has.
  std::vector<const Value*> variables;
  /// What every device that can run the graph offers. No profile means that either will do.
  Features needs;
  /// How deep control flow nests, if every branch is taken.
  Index deepest_nesting = 0;

 private:
  struct Named {
    Index index;
    Index count = 0;
  };

  void collect_variables();
  void check_variable_types();
  void check_calls();
  void require_closed_shapes();

  std::unordered_map<std::string_view, Named> region_names_;
  std::unordered_map<std::string_view, Named> variable_names_;
};

}  // namespace tosaref
