#pragma once

// Products whose operands are floats of any two types. The type is known only at run time, and
// matters only while an operand is packed.

#include "kernels/simd/floats.h"
#include "kernels/simd/products/job.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// Stands for a pointer to the elements.
struct AnyFloats {
  HWY_INLINE AnyFloats operator+(Index count) const { return {at + count * type.size, type}; }

  /// A vector of values, with their scales multiplied in.
  [[nodiscard]] HWY_INLINE Floats read(const AnyFloats& end) const {
    const Ints bits = with_size(type.size, [&]<class T>(T) {
      return load_before(reinterpret_cast<const T*>(at), reinterpret_cast<const T*>(end.at));
    });
    if (type.values == nullptr)
      return with_format(type.dtype, [&]<class Format>(Format) { return Format::widen(bits); });
    const Floats values = hn::GatherIndex(as_floats, type.values, hn::And(bits, splat(0xFF)));
    return type.size == 1 ? values : hn::Mul(values, scale_in_second_byte(bits));
  }

  const std::byte* at;
  OperandType type;
};

/// Bf16Format::round, for numbers whose NaNs have no payload that could carry into the sign.
struct Bf16Sums {
  HWY_INLINE static Floats round(Floats x) {
    const Ints is_odd = hn::And(hn::ShiftRight<16>(bits_of(x)), splat(1));
    return floats_of(hn::And(hn::Add(hn::Add(bits_of(x), splat(0x7FFF)), is_odd), splat(-0x10000)));
  }
};

}  // namespace tosaref::simd::TOSAREF_TARGET
