#pragma once

// Block scaling. The deprecated *_BLOCK_SCALED operators take values and scales as two tensors.

#include "ops/common/accuracy.h"
#include "quant/block_scale.h"

namespace tosaref {

inline constexpr Rule block_size_allowed{"block_size_allowed",
                                         ERROR_IF{"block_size != (has scales ? 32 : 1)"},
                                         "a block_size of 32 with scales, and of 1 without"};
inline constexpr Rule whole_blocks{"whole_blocks",
                                   ERROR_IF{"rank(shape) == 0 || shape[-1] % block_size != 0"},
                                   "values whose last axis has a multiple of 32 elements"};
inline constexpr Rule one_scale_per_block{
    "one_scale_per_block", ERROR_IF{"scale_shape != shape, with shape[-1] / block_size last"},
    "scales with the values' shape, but for a last axis that is 32 times shorter"};
inline constexpr Rule scales_on_both_sides{
    "scales_on_both_sides", ERROR_IF{"output_len != input_len, of the lists of values and scales"},
    "scales among the outputs exactly if they are among the inputs"};

void check_block_size(Check& op, bool has_scales = true);

/// Applies whole_blocks, and returns the shape of the scales.
Shape scales_for(Check& op, const Shape& values);

/// Applies whole_blocks and one_scale_per_block to two inputs.
void check_scales(Check& op, std::string_view values, std::string_view scales);

/// For an operator that moves the tensor `values`, with or without the input `scales`. Applies
/// all four rules, and returns the outputs' shapes.
Shapes moved_with_scales(Check& op, std::string_view values, std::string_view scales,
                         const Shape& result);

/// The scale of one block of the first input, for values of the first output's type.
double scale_of_block(const Call& op, Index block);

/// tosa_reference_check_scale, for an operator whose first output has values in blocks.
inline Accuracy block_accuracy(const Arguments& op) {
  return within_ulps(value_type(op.output().value().declared_dtype()) == DType::Fp8E4M3 ? 2 : 1);
}

/// The rows of a deprecated operator need these for their values.
template <class Value>
Features block_extensions() {
  return extensions_of(block_scaled_type(dtype_of<Value>));
}

}  // namespace tosaref
