#pragma once

// Single elements whose type is known only at run time, for rules and messages.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/diagnostic.h"

namespace tosaref {

/// Element `offset` of an array of integers.
std::int64_t integer_at(const std::byte* data, DType dtype, Index offset);

/// Element `offset` of an array of any type. Exact, but for integers beyond 2^53.
double number_at(const std::byte* data, DType dtype, Index offset, bool is_unsigned = false);

/// number_at() for a loop.
using NumberReader = double (*)(const std::byte* data, Index offset);
NumberReader number_reader(DType dtype);

/// The two factors of a block-scaled element.
double scale_at(const std::byte* data, DType dtype, Index offset);
double unscaled_at(const std::byte* data, DType dtype, Index offset);

/// The bytes of the element as memory holds them, without a sign.
std::uint64_t bits_at(const std::byte* data, DType dtype, Index offset);

/// Several types are stored with bits to spare. This reports the first element that holds no value
/// of its type, or another scale than the rest of its block.
std::optional<Diagnostic> find_illegal_element(const Rule& rule, const std::byte* data,
                                               const TensorType& type);

/// A float is rounded to nearest, under the scale that it has. An integer must be whole; it is
/// clipped to int64, and then keeps its low bits.
void store_number(std::byte* data, DType dtype, Index offset, double value);

/// What an element holds once `value` is stored in it. Not for a block-scaled type.
double rounded_to(DType dtype, double value);

/// The fewest digits that tell the element from its neighbours, a narrow float's in fp32.
std::string decimal_text(const std::byte* data, DType dtype, Index offset);

/// The value of the element and, for a float, its bits.
std::string element_text(const std::byte* data, DType dtype, Index offset);

}  // namespace tosaref
