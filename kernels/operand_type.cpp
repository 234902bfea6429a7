#include "kernels/operand_type.h"

#include "quant/convert.h"

namespace tosaref::kernels {
namespace {

/// What each byte stands for, in a float type of one byte. Null for any other type.
const float* values_of_bytes(DType dtype) {
  return with_element_type(dtype, []<class T>() -> const float* {
    if constexpr (is_float<T> && sizeof(T) == 1) {
      static const auto table = [] {
        std::array<float, 256> values{};
        for (int bits = 0; bits < 256; ++bits)
          values[bits] = value_of(std::bit_cast<T>(static_cast<std::uint8_t>(bits)));
        return values;
      }();
      return table.data();
    }
    return nullptr;
  });
}

}  // namespace

simd::OperandType operand_type(DType dtype) {
  const int exponent_bits = with_element_type(value_type(dtype), []<class T>() -> int {
    if constexpr (requires { T::fraction_bits; }) return T::width - 1 - T::fraction_bits;
    return 0;
  });
  return {dtype, element_size(dtype), values_of_bytes(value_type(dtype)), bit_width(dtype),
          exponent_bits};
}

}  // namespace tosaref::kernels
