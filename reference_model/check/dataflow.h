#pragma once

// Where each value of a region comes from, and an order in which its nodes can run.

#include <functional>
#include <vector>

#include "core/diagnostic.h"
#include "core/graph.h"
#include "ops/node.h"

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

/// Nodes that touch one variable keep their file order. Control flow counts as touching every
/// variable that another region has too, which `is_shared` tells.
Dataflow trace_dataflow(const Region& region, const std::function<bool(const Value&)>& is_shared,
                        std::vector<Diagnostic>& diagnostics);

}  // namespace tosaref
