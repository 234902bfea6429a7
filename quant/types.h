#pragma once

// The C++ type of each element type, and what generic code needs to know about it.

#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "core/dtype.h"
#include "quant/microscaling.h"
#include "quant/narrow_float.h"

namespace tosaref {

using Bool = bool;
enum class Int4 : std::int8_t {};
using Int8 = std::int8_t;
using Int16 = std::int16_t;
using Int32 = std::int32_t;
enum class Int48 : std::int64_t {};
using Int64 = std::int64_t;
enum class Size : std::int64_t {};
using Fp4E2M1 = NarrowFloat<2, 1, Specials::none>;
using Fp6E2M3 = NarrowFloat<2, 3, Specials::none>;
using Fp6E3M2 = NarrowFloat<3, 2, Specials::none>;
using Fp8E4M3 = NarrowFloat<4, 3, Specials::one_nan>;
using Fp8E5M2 = NarrowFloat<5, 2, Specials::infinities_and_nans>;
using Fp16 = NarrowFloat<5, 10, Specials::infinities_and_nans>;
using Bf16 = NarrowFloat<8, 7, Specials::infinities_and_nans>;
using Fp32 = float;
using Fp64 = double;

/// The exact value of an element of any float type, times its scale if it has one. Loops that take
/// hundreds of mixtures of types read their operands as this.
struct AnyFloat {
  double value;
};

// clang-format off
#define TOSAREF_ELEMENT_TYPES(X)                                                                   \
  X(Bool, Bool) X(Int4, Int4) X(Int8, Int8) X(Int16, Int16) X(Int32, Int32) X(Int48, Int48)        \
  X(Int64, Int64) X(Size, Size)                                                                    \
  X(Fp4E2M1, Fp4E2M1) X(Fp6E2M3, Fp6E2M3) X(Fp6E3M2, Fp6E3M2) X(Fp8E4M3, Fp8E4M3)                  \
  X(Fp8E5M2, Fp8E5M2) X(Fp8UE8M0, Fp8UE8M0) X(MxInt8, MxInt8)                                      \
  X(Fp16, Fp16) X(Bf16, Bf16) X(Fp32, Fp32) X(Fp64, Fp64)                                          \
  X(BlockFp4E2M1, BlockScaled<Fp4E2M1>) X(BlockFp6E2M3, BlockScaled<Fp6E2M3>)                      \
  X(BlockFp6E3M2, BlockScaled<Fp6E3M2>) X(BlockFp8E4M3, BlockScaled<Fp8E4M3>)                      \
  X(BlockFp8E5M2, BlockScaled<Fp8E5M2>) X(BlockMxInt8, BlockScaled<MxInt8>)                        \
  X(BlockFp64, BlockScaled<Fp64>)

template <class T> inline constexpr DType dtype_of = DType::Unknown;
#define TOSAREF_DTYPE_OF(NAME, TYPE) template <> inline constexpr DType dtype_of<TYPE> = DType::NAME;
TOSAREF_ELEMENT_TYPES(TOSAREF_DTYPE_OF)
#undef TOSAREF_DTYPE_OF

template <class T> inline constexpr bool has_scale = false;
template <class V> inline constexpr bool has_scale<BlockScaled<V>> = true;

template <class T> inline constexpr bool is_float = std::is_floating_point_v<T> || std::is_class_v<T>;

template <class T> inline constexpr int width_of = 8 * sizeof(T);
template <int E, int F, Specials S> inline constexpr int width_of<NarrowFloat<E, F, S>> = 1 + E + F;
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
using Precise =
    std::conditional_t<has_scale<T>, BlockScaled<Fp64>,
                       std::conditional_t<is_float<T> && !std::is_same_v<T, AnyFloat>, Fp64, T>>;

/// Calls `function.template operator()<T>()` with the C++ type of a supported DType.
template <class Function>
auto with_element_type(DType dtype, Function function) {
  switch (dtype) {
#define TOSAREF_CASE(NAME, TYPE) \
  case DType::NAME: return function.template operator()<TYPE>();
    TOSAREF_ELEMENT_TYPES(TOSAREF_CASE)
#undef TOSAREF_CASE
    default: throw std::logic_error("an element type has no C++ type");
  }
}

}  // namespace tosaref
