#include "quant/element.h"

#include <fmt/core.h>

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

std::string element_text(const std::byte* data, DType dtype, Index offset) {
  if (!is_floating_point(dtype)) return std::to_string(integer_at(data, dtype, offset));
  if (dtype == DType::Fp64) return fmt::format("{}", number_at(data, dtype, offset));
  const Index size = element_size(dtype);
  std::uint64_t bits = 0;
  std::memcpy(&bits, data + offset * size, size);
  return fmt::format("{} (0x{:0{}x})", read_as<float>(data, dtype, offset), bits, 2 * size);
}

}  // namespace tosaref
