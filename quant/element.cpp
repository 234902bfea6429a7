#include "quant/element.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "quant/convert.h"

namespace tosaref {
namespace {

template <class Number, class T>
Number read(const std::byte* data, Index offset) {
  T element;
  std::memcpy(&element, data + offset * sizeof(T), sizeof(T));
  return static_cast<Number>(value_of(element));
}

template <class Number>
Number read_as(const std::byte* data, DType dtype, Index offset) {
  return with_element_type(dtype, [&]<class T>() { return read<Number, T>(data, offset); });
}

/// The bytes of the element with their sign, whether or not the type has that value.
std::int64_t stored_integer_at(const std::byte* data, DType dtype, Index offset) {
  const Index unused_bits = 64 - 8 * element_size(dtype);
  return static_cast<std::int64_t>(bits_at(data, dtype, offset) << unused_bits) >> unused_bits;
}

template <class Stored, class IsLegal>
Index first_that_fails(const std::byte* data, Index count, IsLegal is_legal) {
  const auto* first = reinterpret_cast<const Stored*>(data);
  return std::find_if_not(first, first + count, is_legal) - first;
}

Index first_out_of_range(const std::byte* data, DType dtype, Index count) {
  const int width = bit_width(dtype);
  const auto is_narrow = [&](std::uint8_t bits) { return bits >> width == 0; };
  if (dtype == DType::Bool) return first_that_fails<Int8>(data, count, fits<Bool, Int8>);
  if (dtype == DType::Int4) return first_that_fails<Int8>(data, count, fits<Int4, Int8>);
  if (dtype == DType::Int48) return first_that_fails<Int64>(data, count, fits<Int48, Int64>);
  if (width >= 8) return count;
  // A block-scaled element has its value in its low byte.
  return is_block_scaled(dtype) ? first_that_fails<std::uint16_t>(data, count, is_narrow)
                                : first_that_fails<std::uint8_t>(data, count, is_narrow);
}

Index first_with_other_scale(const std::byte* data, DType dtype, Index count) {
  if (!is_block_scaled(dtype) || dtype == DType::BlockFp64) return count;
  for (Index i : range(count)) {
    if (data[2 * i + 1] != data[2 * (i - i % block_size) + 1]) return i;
  }
  return count;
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

NumberReader number_reader(DType dtype) {
  return with_element_type(dtype, []<class T>() -> NumberReader { return read<double, T>; });
}

double scale_at(const std::byte* data, DType dtype, Index offset) {
  return number_at(data, dtype == DType::BlockFp64 ? DType::Fp64 : DType::Fp8UE8M0, 2 * offset + 1);
}

double unscaled_at(const std::byte* data, DType dtype, Index offset) {
  return number_at(data, value_type(dtype), 2 * offset);
}

std::uint64_t bits_at(const std::byte* data, DType dtype, Index offset) {
  const Index size = element_size(dtype);
  std::uint64_t bits = 0;
  std::memcpy(&bits, data + offset * size, std::min<Index>(size, sizeof(bits)));
  return bits;
}

std::optional<Diagnostic> find_illegal_element(const Rule& rule, const std::byte* data,
                                               const TensorType& type) {
  const auto& [dtype, shape] = type;
  const Index count = shape.count();
  const auto at = [&](Index offset, Diagnostic diagnostic) {
    diagnostic.element = type.shape.index_of(offset);
    return diagnostic;
  };
  if (const Index offset = first_out_of_range(data, dtype, count); offset < count) {
    return at(offset, is_floating_point(dtype)
                          ? diagnose(rule, "the bits {:#x}, outside {}",
                                     bits_at(data, dtype, offset) & 0xFF, value_type(dtype))
                          : diagnose(rule, "{}, outside {}", stored_integer_at(data, dtype, offset),
                                     dtype));
  }
  if (const Index offset = first_with_other_scale(data, dtype, count); offset < count) {
    Diagnostic other = diagnose(rule, "scale {}, in a block that starts with scale {}",
                                scale_at(data, dtype, offset),
                                scale_at(data, dtype, offset - offset % block_size));
    other.expected = "one scale in all 32 elements of a block";
    return at(offset, other);
  }
  return std::nullopt;
}

void store_number(std::byte* data, DType dtype, Index offset, double value) {
  with_element_type(dtype, [&]<class T>() {
    T& element = reinterpret_cast<T*>(data)[offset];
    if constexpr (has_scale<T>) {
      element.value = round_to<typename T::Value>(value / value_of(element.scale));
    } else if constexpr (is_float<T>) {
      element = round_to<T>(value);
    } else {
      element = truncate_to<T>(value < 0x1p63 ? static_cast<Int64>(std::max(value, -0x1p63))
                                              : maximum<Int64>);
    }
  });
}

double rounded_to(DType dtype, double value) {
  alignas(double) std::array<std::byte, sizeof(double)> element{};
  store_number(element.data(), dtype, 0, value);
  return number_at(element.data(), dtype, 0);
}

std::string decimal_text(const std::byte* data, DType dtype, Index offset) {
  if (!is_floating_point(dtype)) return std::to_string(integer_at(data, dtype, offset));
  double number = number_at(data, dtype, offset);
  if (const auto narrow = static_cast<float>(number); dtype != DType::Fp64 && narrow == number) {
    // Versions of fmt differ in which floats get an exponent, but agree on doubles.
    const std::string digits = fmt::format("{}", narrow);
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
  }
  return fmt::format("{}", number);
}

std::string element_text(const std::byte* data, DType dtype, Index offset) {
  if (dtype == precise_type(dtype)) return decimal_text(data, dtype, offset);
  return fmt::format("{} (0x{:0{}x})", decimal_text(data, dtype, offset),
                     bits_at(data, dtype, offset), 2 * element_size(dtype));
}

}  // namespace tosaref
