#pragma once

// What COND_IF and WHILE_LOOP share: finding a subgraph, matching its lists, and entering it.

#include <string>
#include <vector>

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule subgraph_exists{"subgraph_exists",
                                      SIGNATURE{"the attribute is a tosa_graph_t"},
                                      "the name of a region of the file; block names do not count"};
inline constexpr Rule subgraph_inputs_match{
    "subgraph_inputs_match", ERROR_IF{"tensor_list_shape(input_list) != tosa_input_shape(graph)"},
    "the subgraph's inputs have the number, types and shapes of the input list"};
inline constexpr Rule subgraph_outputs_match{
    "subgraph_outputs_match",
    ERROR_IF{"tensor_list_shape(output_list) != tosa_output_shape(graph)"},
    "the subgraph's outputs have the number, types and shapes of the output list"};
inline constexpr Rule condition_is_one_bool{
    "condition_is_one_bool", ERROR_IF{"tensor_size(condition) != 1 || its type != bool_t"},
    "a condition that is one bool, of any rank"};
inline constexpr Rule nesting_within_level{"nesting_within_level",
                                           ERROR_IF{"tosa_nesting_depth >= MAX_NESTING"},
                                           "control flow nested at most MAX_NESTING deep"};
inline constexpr Rule nesting_within_limit{Verdict::not_run, "nesting_within_limit",
                                           "less nesting, or a higher --max_nesting"};

using TypeList = std::vector<TensorType>;

TypeList types_of(std::span<const Operand> operands);
TypeList types_of(const Region& region, const std::vector<ValueId>& values);
std::string to_string(const TypeList& types);

/// Finds the region that an attribute names, and checks that it takes `inputs`. Null if it is
/// missing.
const Region* check_subgraph(Check& op, const std::string& name, std::span<const Operand> inputs);

/// Checks that a region gives the node's outputs.
void check_subgraph_outputs(Check& op, const Region& region);

/// Applies the limits on nesting. They are checked in a run, since a branch that is not taken may
/// nest deeper.
void require_room_to_nest(const Call& op);

}  // namespace tosaref
