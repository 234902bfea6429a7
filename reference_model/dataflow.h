#pragma once

// Where each value of a region comes from, and an order in which its nodes can run.

#include <functional>
#include <vector>

#include "core/diagnostic.h"
#include "core/graph.h"

namespace tosaref {

enum class Source : std::uint8_t { none, input, constant, variable, computed };

inline constexpr NodeId no_node = -1;

struct Dataflow {
  // For each value.
  std::vector<Source> source;
  std::vector<NodeId> producer;         ///< of a computed value
  std::vector<bool> has_constant_node;  ///< even if it is also an input
  std::vector<bool> is_used;            ///< by a node, or as an input or output of the region

  /// Dependencies first, and file order among the rest. Nodes on or after a cycle are left out.
  std::vector<NodeId> order;
};

constexpr bool is_constant_node(Op op) { return op == Op::CONST || op == Op::CONST_SHAPE; }
constexpr bool is_control_flow(Op op) { return op == Op::COND_IF || op == Op::WHILE_LOOP; }

/// The names of the regions that a control-flow operator runs.
std::vector<std::string_view> regions_run_by(const Node& node);

/// Nodes that touch one variable keep their file order. Control flow counts as touching every
/// variable that another region has too, which `is_shared` tells.
Dataflow trace_dataflow(const Region& region, const std::function<bool(const Value&)>& is_shared,
                        std::vector<Diagnostic>& diagnostics);

}  // namespace tosaref
