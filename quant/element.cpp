#include "quant/element.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "quant/convert.h"

namespace tosaref {
namespace {

template <class Number>
Number read_as(const std::byte* data, DType dtype, Index offset) {
  return with_element_type(dtype, [&]<class T>() {
    T element;
    std::memcpy(&element, data + offset * sizeof(T), sizeof(T));
    return static_cast<Number>(value_of(element));
  });
}

}  // namespace

std::int64_t integer_at(const std::byte* data, DType dtype, Index offset) {
  return read_as<std::int64_t>(data, dtype, offset);
}

double number_at(const std::byte* data, DType dtype, Index offset, bool is_unsigned) {
  const auto value = read_as<double>(data, dtype, offset);
  return is_unsigned && value < 0 && !is_floating_point(dtype)
             ? value + std::ldexp(1, bit_width(dtype))
             : value;
}

std::uint64_t bits_at(const std::byte* data, DType dtype, Index offset) {
  const Index size = element_size(dtype);
  std::uint64_t bits = 0;
  std::memcpy(&bits, data + offset * size, size);
  return bits;
}

std::int64_t stored_integer_at(const std::byte* data, DType dtype, Index offset) {
  const Index unused_bits = 64 - 8 * element_size(dtype);
  return static_cast<std::int64_t>(bits_at(data, dtype, offset) << unused_bits) >> unused_bits;
}

Index first_out_of_range(const std::byte* data, DType dtype, Index count) {
  const auto find = [&]<class T, class Stored>() -> Index {
    const auto* first = reinterpret_cast<const Stored*>(data);
    return std::find_if_not(first, first + count, [](Stored each) { return fits<T>(each); }) -
           first;
  };
  switch (dtype) {
    case DType::Bool: return find.operator()<Bool, std::int8_t>();
    case DType::Int4: return find.operator()<Int4, std::int8_t>();
    case DType::Int48: return find.operator()<Int48, std::int64_t>();
    default: return count;
  }
}

void store_number(std::byte* data, DType dtype, Index offset, double value) {
  with_element_type(dtype, [&]<class T>() {
    T& element = reinterpret_cast<T*>(data)[offset];
    if constexpr (is_float<T>) {
      element = round_to<T>(value);
    } else {
      element = truncate_to<T>(static_cast<std::int64_t>(value));
    }
  });
}

std::string decimal_text(const std::byte* data, DType dtype, Index offset) {
  if (!is_floating_point(dtype)) return std::to_string(integer_at(data, dtype, offset));
  if (dtype == DType::Fp64) return fmt::format("{}", number_at(data, dtype, offset));
  return fmt::format("{}", read_as<float>(data, dtype, offset));
}

std::string element_text(const std::byte* data, DType dtype, Index offset) {
  if (!is_floating_point(dtype) || dtype == DType::Fp64) return decimal_text(data, dtype, offset);
  return fmt::format("{} (0x{:0{}x})", decimal_text(data, dtype, offset),
                     bits_at(data, dtype, offset), 2 * element_size(dtype));
}

}  // namespace tosaref
