#pragma once

#include "analysis/ranges/condition.h"
#include "analysis/ranges/state.h"

namespace tosaref {

/// If the node declares, reads or writes a variable, adds the conditions for that. A declaration
/// changes the state.
void check_variable_access(const Variables& declared, const Region& region, const Node& node,
                           State& state, std::vector<Condition>& conditions);

}  // namespace tosaref
