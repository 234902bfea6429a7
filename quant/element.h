#pragma once

// Single elements whose type is known only at run time, for rules and messages.

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/dtype.h"

namespace tosaref {

/// Element `offset` of an array of integers.
std::int64_t integer_at(const std::byte* data, DType dtype, Index offset);

/// Element `offset` of an array of any type. Exact for all but the largest shape entries.
double number_at(const std::byte* data, DType dtype, Index offset, bool is_unsigned = false);

/// The bytes of the element as memory holds them, without a sign.
std::uint64_t bits_at(const std::byte* data, DType dtype, Index offset);

/// The same with their sign, whether or not the type has that value.
std::int64_t stored_integer_at(const std::byte* data, DType dtype, Index offset);

/// bool, int4 and int48 are stored with bits to spare. This finds the first of `count` elements
/// that holds no value of its type, or returns `count`.
Index first_out_of_range(const std::byte* data, DType dtype, Index count);

/// A float is rounded to nearest. An integer must be whole, and keeps its low bits.
void store_number(std::byte* data, DType dtype, Index offset, double value);

/// The fewest digits that tell the element from its neighbours, a narrow float's in fp32.
std::string decimal_text(const std::byte* data, DType dtype, Index offset);

/// The value of the element and, for a float, its bits.
std::string element_text(const std::byte* data, DType dtype, Index offset);

}  // namespace tosaref
