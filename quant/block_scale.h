#pragma once

// How a block of numbers becomes a scale and narrow values.

#include <span>

#include "quant/arithmetic.h"

namespace tosaref {

/// The positions that a block has on its axis.
constexpr Range elements_of(Index block) {
  return range(block * block_size, (block + 1) * block_size);
}

/// The step of a dot product that scales the sum over one block, and adds it.
template <class T>
T add_block(T sum, T block_sum, T first_scale, T second_scale) {
  return apply_add_s(sum, apply_mul_s(block_sum, apply_mul_s(first_scale, second_scale)));
}

/// What a block's largest number must stay below, once it is scaled.
double block_limit(DType value_type);

/// The least power of two by which the block can be divided so that no value
/// rounds past the largest of `value_type`. A block with an infinity or a NaN gets NaN.
double calc_block_scale(std::span<const double> block, DType value_type);

/// The value that stands for `number` under that scale.
template <class Value>
Value scaled_down(double number, double scale) {
  if constexpr (width_of<Value> < 8 || std::is_same_v<Value, MxInt8>) {
    // These have no NaN, and under a NaN scale any value is right. We give the bits that Arm's
    // model gives.
    if (is_nan(scale)) return Value::nearest(is_nan(number) ? number : scale);
  }
  noted(static_cast<float>(number / scale), "scale", "{} / {}", number, scale);
  return round_to<Value>(number / scale);
}

}  // namespace tosaref
