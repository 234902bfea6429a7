#pragma once

#include <cstdint>
#include <string_view>

#include "core/shape.h"

namespace tosaref {

/// An element type. Up to MxInt8, the numbers are those of the file format.
enum class DType : std::uint32_t {
  Unknown,
  Bool,
  Int4,
  Int8,
  Int16,
  Int32,
  Int48,
  Fp32,
  Fp16,
  Bf16,
  Size,  ///< an entry of a shape_t
  Fp8E4M3,
  Fp8E5M2,
  Fp6E2M3,
  Fp6E3M2,
  Fp4E2M1,
  Fp8UE8M0,
  Int64,
  MxInt8,
  // Block-scaled: 128 more than the type of the values. See core/planes.h.
  BlockFp8E4M3 = 139,
  BlockFp8E5M2,
  BlockFp6E2M3,
  BlockFp6E3M2,
  BlockFp4E2M1,
  BlockMxInt8 = 146,
  // In no file: what precise mode makes of floats.
  BlockFp64 = 254,
  Fp64 = 255,
};

/// The consecutive elements of the last axis that share a scale.
inline constexpr Index block_size = 32;

std::string_view to_string(DType dtype);

/// Takes what to_string() gives, in any case. Unknown for anything else.
DType parse_dtype(std::string_view name);

/// The width that the specification gives the type, without any scale; 0 for an unknown one.
int bit_width(DType dtype);

/// The bytes that an element takes in memory, where int4 has a byte and int48 has eight.
Index element_size(DType dtype);

bool is_floating_point(DType dtype);

/// Whether a graph can declare the type.
bool is_supported(DType dtype);

/// Whether TOSA 1.0.2 lacks it.
bool is_draft(DType dtype);

bool is_block_scaled(DType dtype);
/// The type of a block-scaled type's values. Any other type is its own.
DType value_type(DType dtype);
/// Unknown if no block-scaled type has such values.
DType block_scaled_type(DType values);

/// What precise mode makes of the type.
DType precise_type(DType dtype);

}  // namespace tosaref
