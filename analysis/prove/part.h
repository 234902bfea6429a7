// The part of a graph that decides one node's conditions.
#pragma once

#include "reference_model/check/checked_graph.h"

namespace tosaref {

struct NodePlace {
  Index region;
  NodeId node;
};

/// By ValueId: the values of the main region that these are computed from, with themselves.
std::vector<bool> values_behind(const CheckedGraph& checked, const std::vector<ValueId>& values);

/// The graph without the nodes that this one does not depend on. Values keep their numbers, and
/// `place` becomes the node's new one. With variables, or for a node of a subgraph, all stay.
Graph part_for(const CheckedGraph& checked, NodePlace& place);

}  // namespace tosaref
