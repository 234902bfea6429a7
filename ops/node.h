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

}  // namespace tosaref
