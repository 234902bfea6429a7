#pragma once

// The rules on a graph as a whole, as opposed to those of one operator.

#include "core/diagnostic.h"

namespace tosaref::graph_rules {

inline constexpr Rule has_region{Verdict::error, "graph.has_region", "at least one region"};
inline constexpr Rule region_name_distinct{Verdict::error, "graph.region_name_distinct",
                                           "one region for each name that an operator uses"};
inline constexpr Rule no_recursion{Verdict::error, "graph.no_recursion",
                                   "no region that runs itself, directly or through others"};
inline constexpr Rule no_cycle{Verdict::error, "graph.no_cycle",
                               "no tensor that depends on itself; a loop needs WHILE_LOOP"};
inline constexpr Rule operator_supported{Verdict::error, "graph.operator_supported",
                                         "an operator of TOSA 1.0.2 or of the 1.1 draft"};

inline constexpr Rule declared{Verdict::error, "tensor.declared",
                               "a name in the block's list of tensors or of shapes"};
inline constexpr Rule name_distinct{Verdict::error, "tensor.name_distinct",
                                    "one declaration for each name in a block"};
inline constexpr Rule has_source{Verdict::error, "tensor.has_source",
                                 "an input, a constant, a variable, or an operator's output"};
inline constexpr Rule one_source{Verdict::error, "tensor.one_source",
                                 "one source for each tensor; only a variable may be rewritten"};
inline constexpr Rule type_supported{
    Verdict::error, "tensor.type_supported",
    "an element type of TOSA. A block-scaled tensor has an fp8, fp6, fp4 or MXINT8 type, "
    "scale_type FP8UE8M0 and block_shape BLOCK_SHAPE_32"};
inline constexpr Rule last_axis_in_blocks{
    "tensor.whole_blocks",
    ERROR_IF{"is_block_scale<T>() && (rank(shape) == 0 || shape[-1] % 32 != 0)"},
    "in a block-scaled tensor, a last axis whose size is a multiple of 32"};
inline constexpr Rule shape_is_static{Verdict::error, "tensor.shape_is_static",
                                      "sizes that the file gives, or that follow from those of the "
                                      "inputs. With --tosa_version 1.0, only the former"};
inline constexpr Rule not_empty{"tensor.not_empty", REQUIRE{"1 <= shape[i]"},
                                "a size of at least 1 on every axis"};
inline constexpr Rule rank_within_level{"tensor.rank_within_level",
                                        SIGNATURE{"rank(shape) <= MAX_RANK"},
                                        "a rank of at most MAX_RANK; see --tosa_level"};
inline constexpr Rule size_within_level{"tensor.size_within_level",
                                        LEVEL_CHECK{"size in bytes < (1 << MAX_LOG2_SIZE)"},
                                        "fewer than 2^MAX_LOG2_SIZE bytes; see --tosa_level"};
inline constexpr Rule data_complete{Verdict::error, "tensor.data_complete",
                                    "a value in the file for every element"};
inline constexpr Rule int4_in_range{Verdict::error, "tensor.int4_in_range",
                                    "int4 values from -7 to 7"};
inline constexpr Rule interface_is_tensor{
    Verdict::error, "tensor.interface_is_tensor",
    "tensors as the inputs and outputs of a graph; a shape_t comes from CONST_SHAPE"};

inline constexpr Rule variable_consistent{"variable.consistent",
                                          REQUIRE{"var_t == in_t && var_shape == shape"},
                                          "one type and shape for a variable in all regions"};
inline constexpr Rule variable_declared_once{
    "variable.declared_once", REQUIRE{"!var_tensor.seen", Hazard::redeclared_variable},
    "at most one VARIABLE operator for each variable in one run"};
inline constexpr Rule variables_offered{
    Verdict::error, "variable.offered_by_device",
    "EXT-VARIABLE, with PRO-INT for an int8 variable and PRO-FP for an fp16 or fp32 one"};

inline constexpr Rule tensor_within_limit{Verdict::not_run, "limit.tensor_size",
                                          "a smaller tensor, or a higher --max_tensor_size"};
inline constexpr Rule memory_within_limit{Verdict::not_run, "limit.memory",
                                          "smaller tensors, or a higher --max_memory"};

inline Rules all() {
  return {has_region,          region_name_distinct,
          no_recursion,        no_cycle,
          operator_supported,  declared,
          name_distinct,       has_source,
          one_source,          type_supported,
          last_axis_in_blocks, shape_is_static,
          not_empty,           rank_within_level,
          size_within_level,   data_complete,
          int4_in_range,       interface_is_tensor,
          variable_consistent, variable_declared_once,
          variables_offered,   tensor_within_limit,
          memory_within_limit};
}

}  // namespace tosaref::graph_rules
