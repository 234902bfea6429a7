#pragma once

// The C++ type of each element type, and what generic code needs to know about it.

#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "core/dtype.h"
#include "quant/narrow_float.h"

namespace tosaref {

using Bool = bool;
enum class Int4 : std::int8_t {};
using Int8 = std::int8_t;
using Int16 = std::int16_t;
using Int32 = std::int32_t;
enum class Int48 : std::int64_t {};
using Fp8E4M3 = NarrowFloat<4, 3, false>;
using Fp8E5M2 = NarrowFloat<5, 2, true>;
using Fp16 = NarrowFloat<5, 10, true>;
using Bf16 = NarrowFloat<8, 7, true>;
using Fp32 = float;
using Fp64 = double;

// clang-format off
template <class T> inline constexpr DType dtype_of = DType::Unknown;
template <> inline constexpr DType dtype_of<Bool> = DType::Bool;
template <> inline constexpr DType dtype_of<Int4> = DType::Int4;
template <> inline constexpr DType dtype_of<Int8> = DType::Int8;
template <> inline constexpr DType dtype_of<Int16> = DType::Int16;
template <> inline constexpr DType dtype_of<Int32> = DType::Int32;
template <> inline constexpr DType dtype_of<Int48> = DType::Int48;
template <> inline constexpr DType dtype_of<Index> = DType::Size;
template <> inline constexpr DType dtype_of<Fp8E4M3> = DType::Fp8E4M3;
template <> inline constexpr DType dtype_of<Fp8E5M2> = DType::Fp8E5M2;
template <> inline constexpr DType dtype_of<Fp16> = DType::Fp16;
template <> inline constexpr DType dtype_of<Bf16> = DType::Bf16;
template <> inline constexpr DType dtype_of<Fp32> = DType::Fp32;
template <> inline constexpr DType dtype_of<Fp64> = DType::Fp64;

template <class T> inline constexpr bool is_float = std::is_floating_point_v<T>;
template <int E, int F, bool I> inline constexpr bool is_float<NarrowFloat<E, F, I>> = true;

template <class T> inline constexpr int width_of = 8 * sizeof(T);
template <> inline constexpr int width_of<Int4> = 4;
template <> inline constexpr int width_of<Int48> = 48;

/// The range of an integer type. int4 leaves out -8, to be symmetric.
template <class T> inline constexpr std::int64_t maximum = (1ULL << (width_of<T> - 1)) - 1;
template <class T> inline constexpr std::int64_t minimum = -maximum<T> - 1;
template <> inline constexpr std::int64_t minimum<Int4> = -7;
template <> inline constexpr std::int64_t maximum<Bool> = 1;
template <> inline constexpr std::int64_t minimum<Bool> = 0;
// clang-format on

/// The type that stands for T in precise mode.
template <class T>
using Precise = std::conditional_t<is_float<T>, Fp64, T>;

/// Calls `function.template operator()<T>()` with the C++ type of a supported DType.
template <class Function>
auto with_element_type(DType dtype, Function function) {
  switch (dtype) {
    case DType::Bool: return function.template operator()<Bool>();
    case DType::Int4: return function.template operator()<Int4>();
    case DType::Int8: return function.template operator()<Int8>();
    case DType::Int16: return function.template operator()<Int16>();
    case DType::Int32: return function.template operator()<Int32>();
    case DType::Int48: return function.template operator()<Int48>();
    case DType::Size: return function.template operator()<Index>();
    case DType::Fp8E4M3: return function.template operator()<Fp8E4M3>();
    case DType::Fp8E5M2: return function.template operator()<Fp8E5M2>();
    case DType::Fp16: return function.template operator()<Fp16>();
    case DType::Bf16: return function.template operator()<Bf16>();
    case DType::Fp32: return function.template operator()<Fp32>();
    case DType::Fp64: return function.template operator()<Fp64>();
    default: throw std::logic_error("an element type has no C++ type");
  }
}

}  // namespace tosaref
