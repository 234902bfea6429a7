#pragma once

#include <cstdint>
#include <string_view>

#include "core/shape.h"

namespace tosaref {

/// An element type. The numbers are those of the file format.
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
  // The TOSA 1.1 draft's types, known by name so that a file that uses them gets a clear answer.
  Fp6E2M3,
  Fp6E3M2,
  Fp4E2M1,
  Fp8UE8M0,
  Int64,
  MxInt8,
  Fp64 = 255,  ///< in no file: what precise mode makes of every float
};

std::string_view to_string(DType dtype);

/// Takes what to_string() gives, in any case. Unknown for anything else.
DType parse_dtype(std::string_view name);

/// The width that the specification gives the type; 0 for an unknown one.
int bit_width(DType dtype);

/// The bytes that an element takes in memory, where int4 has a byte and int48 has eight.
Index element_size(DType dtype);

bool is_floating_point(DType dtype);

/// Whether TOSA 1.0.2 has the type.
bool is_supported(DType dtype);

}  // namespace tosaref
