// What the operators' descriptions say of a graph's nodes. A node's operator may be unknown.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph.h"
#include "ops/operator.h"

namespace tosaref {

template <class FamilyOrOperation>
bool is_of(Op op, FamilyOrOperation kind) {
  const Operator* definition = find_operator(op);
  return definition != nullptr && definition->is(kind);
}

inline bool is_constant_node(Op op) { return is_of(op, Family::constant); }
inline bool is_control_flow(Op op) { return is_of(op, Family::control); }

/// The names of the regions that a node runs.
std::vector<std::string_view> regions_run_by(const Node& node);

/// The results of all but the constants, in file order.
std::vector<const Value*> computed_values(const Region& region);

/// The first input that has the role. The node must have passed its check, and have one.
ValueId input_with(const Node& node, Role role);

/// The one operator of the main region besides its constants; UNKNOWN if there are several.
Op operator_under_test(const Graph& graph);

}  // namespace tosaref
