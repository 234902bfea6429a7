#pragma once

// A chain of elementwise operators is a small program, run on one tile of elements at a time.
//
// Each instruction gives one 32-bit lane for each element. A lane holds an fp32, or any other
// element's bits with their sign extended.

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/dtype.h"

namespace tosaref::simd {

inline constexpr Index chain_tile = 1024;
/// A tile's lanes, and room to write a vector too far.
inline constexpr Index chain_slot_bytes = (chain_tile + 16) * 4;
inline constexpr Index most_instructions = 256;
inline constexpr Index most_load_axes = 8;

// clang-format off
enum class Code : std::uint8_t {
  constant,  ///< `immediate` in every lane
  load,      ///< load number `immediate`
  load_shifted,  ///< the same of a whole tensor, less input_zp and then << `left`

  // Integers. An overflow, or a shift outside 0 to `immediate`, declines.
  add, subtract, multiply, absolute, maximum, minimum, equal, greater, greater_equal,
  multiply_shift,  ///< rounds, and shifts right by `immediate`
  bit_and, bit_or, bit_xor, shift_left, shift_right, shift_right_rounded, shift_right_logical,
  truncate,        ///< to `immediate` bits
  select,          ///< a ? b : c
  rescale,         ///< a with multiplier b and shift c
  quick_rescale,   ///< the same with constants for QuickScaler, once a is << `left`
  wide_rescale,    ///< the same for int48, which comes straight from load number `immediate`
  widen_and_shift, ///< (a - input_zp) << `left`
  table8,          ///< `table` has 256 int32, and then their low bytes
  wide_table8,     ///< `table` has 256 int32
  table16,         ///< `table` has 512 pairs of int16: an entry, and the slope after it

  // Floats. A NaN result is the positive quiet NaN.
  float_add, float_subtract, float_multiply, float_absolute, float_negate, ceil, floor,
  reciprocal, reciprocal_root, float_equal, float_greater, float_greater_equal,
  float_maximum, float_minimum,  ///< `immediate` says whether NaNs are ignored
  exp, log, sigmoid, tanh,       ///< for the DType in `immediate`; `exact` settles close calls
  sin, cos, pow,                 ///< the same
  erf,                           ///< the same, and `table` has erf_terms doubles

  from_integer, to_integer,
  widen, narrow,                 ///< from and to the DType in `immediate`
};
// clang-format on

/// erf(x) / x for x up to 4 is a polynomial in x * x / 8 - 1.
inline constexpr int erf_terms = 24;

/// The words of a table8: 256 entries, then 64 words of their bytes.
inline constexpr Index table8_words = 320;

struct Instruction {
  Code code;
  /// The earlier instructions whose results it takes. Unused ones are -1.
  std::int16_t a = -1;
  std::int16_t b = -1;
  std::int16_t c = -1;
  std::int16_t slot = 0;  ///< where in the scratch memory its result goes, if it is a whole tile
  std::int32_t immediate = 0;

  std::int32_t input_zp = 0;
  std::int32_t left = 0;
  std::int32_t output_zp = 0;
  std::int32_t low = 0;
  std::int32_t high = 0;
  bool double_round = false;
  const void* table = nullptr;
  float (*exact)(float a, float b) = nullptr;
};

/// How a tensor is broadcast to the chain's elements. The last axis has a stride of 0 or 1.
struct Load {
  Index element_size;
  Index count;  ///< of the tensor itself
  Index rank = 0;
  std::array<Index, most_load_axes> sizes{};
  std::array<Index, most_load_axes> strides{};
};

struct ChainJob {
  const Instruction* instructions;
  Index instruction_count;  ///< the last gives the output
  const Load* loads;
  const std::byte* const* sources;  ///< for each load
  std::byte* output;
  Index output_element_size;
};

}  // namespace tosaref::simd
