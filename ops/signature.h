#pragma once

// The checks that every operator gets from its signature.

#include "ops/operator.h"

namespace tosaref {

namespace signature_rules {

inline constexpr Rule input_count{"input_count", SIGNATURE{"the node has each input of the table"},
                                  "one input for each argument"};
inline constexpr Rule output_count{"output_count",
                                   SIGNATURE{"the node has each output of the table"},
                                   "one output for each result"};
inline constexpr Rule types_supported{"types_supported",
                                      SIGNATURE{"the types are those of one row"},
                                      "element types that form one of the operator's type rows"};
inline constexpr Rule rank_in_range{"rank_in_range",
                                    SIGNATURE{"min rank <= rank(shape) <= max rank"},
                                    "the rank that the argument asks for"};
inline constexpr Rule scalar_has_one_element{
    "scalar_has_one_element", SIGNATURE{"shape == [1]"},
    "shape [1] for a zero point, a shift or a padding value"};
inline constexpr Rule attributes_complete{
    "attributes_complete", SIGNATURE{"the node has each attribute of the table"},
    "every attribute is set, and each list has its full length"};
inline constexpr Rule output_shape{"output_shape",
                                   ERROR_IF{"shape != the shape that the operator derives"},
                                   "the shape that follows from the inputs and attributes"};
inline constexpr Rule list_within_level{
    "list_within_level", LEVEL_CHECK{"length(tensor_list_shape(list)) <= MAX_TENSOR_LIST_SIZE"},
    "a list has at most MAX_TENSOR_LIST_SIZE tensors"};
inline constexpr Rule offered_by_device{
    "offered_by_device", SIGNATURE{"the device has the row's profile and extensions"},
    "only what --profile, --extension and --tosa_version offer; "
    "without those flags, everything is allowed"};
inline constexpr Rule compile_time_constant{
    "compile_time_constant",
    SIGNATURE{"the argument is a compile-time constant, or the device has EXT-DYNAMIC"},
    "without EXT-DYNAMIC, this argument comes straight from a CONST or a CONST_SHAPE"};

inline Rules all() {
  return {input_count,          output_count,           types_supported,
          rank_in_range,        scalar_has_one_element, attributes_complete,
          output_shape,         list_within_level,      offered_by_device,
          compile_time_constant};
}

}  // namespace signature_rules

/// Checks the operands and attributes against the signature, and sets `op.needs`. Returns their
/// type row, or null if they do not match well enough for the operator's own rules to be applied.
const TypeRow* check_signature(Check& op);

/// Applies the operator's own rules, and compares the shapes that they give with the outputs'.
/// Returns them if they agree.
Shapes check_rules(Check& op);

/// Reports what the node needs and the device lacks.
void check_offered(Check& op, const TypeRow& row, Features offered);

/// Whether an argument that is normally a constant has a value that only a run will bring. The
/// rules must then be applied again in each run.
bool has_run_time_constants(const Arguments& op);

/// All the rules of an operator: those of its signature, then its own.
Rules rules_of(const Operator& definition);

}  // namespace tosaref
