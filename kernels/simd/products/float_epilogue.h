#pragma once

#include "kernels/simd/floats.h"
#include "kernels/simd/products/job.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// The CLAMP after a product of floats. Without one, it only makes every NaN the quiet one.
class FloatClamp {
 public:
  HWY_INLINE explicit FloatClamp(const Epilogue& epilogue)
      : low_(epilogue.clamps ? splat(static_cast<float>(epilogue.low)) : hn::Neg(infinity())),
        high_(epilogue.clamps ? splat(static_cast<float>(epilogue.high)) : infinity()),
        for_nan_(epilogue.ignores_nan ? apply_min_s(low_, high_, true) : quiet_nan()) {}

  HWY_INLINE Floats operator()(Floats value) const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // Of two zeros, these give their second operand.
    const Floats clamped = hn::Min(hn::Max(low_, value), high_);
#else
    const Floats raised = hn::IfThenElse(hn::Lt(value, low_), low_, value);
    const Floats clamped = hn::IfThenElse(hn::Lt(raised, high_), raised, high_);
#endif
    return hn::IfThenElse(hn::IsNaN(value), for_nan_, clamped);
  }

 private:
  Floats low_;
  Floats high_;
  Floats for_nan_;
};

/// Takes fp32 sums from registers to the output. That is so little work that a Finisher's way
/// through memory would double it.
class Fp32Writer {
 public:
  HWY_INLINE explicit Fp32Writer(const ProductJob& job)
      : clamp_(job.epilogue),
        biases_(reinterpret_cast<const int32_t*>(job.epilogue.bias)),
        has_one_bias_(job.epilogue.has_one_bias),
        columns_(job.columns),
        output_(reinterpret_cast<int32_t*>(job.output)) {}

  /// Writes `width` lanes of the first `count` rows, whose sums are `Step` vectors apart.
  template <Index Rows, Index Step, class Vector>
  HWY_INLINE void write(const Vector* sums, Index count, Index first_row, Index column,
                        Index width) const {
    const Floats bias = bias_at(column);
    int32_t* const to = output_ + first_row * columns_ + column;
#pragma GCC unroll 8
    for (Index row = 0; row < Rows; ++row) {
      if (row >= count) break;
      store_first(bits_of(clamp_(hn::Add(hn::BitCast(as_floats, sums[row * Step]), bias))), width,
                  to + row * columns_);
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Floats bias_at(Index column) const {
    if (biases_ == nullptr) return splat(-0.0F);  // adding it changes no number
    return floats_of(has_one_bias_ ? splat(*biases_)
                                   : load_before(biases_ + column, biases_ + columns_));
  }

  FloatClamp clamp_;
  const int32_t* biases_;
  bool has_one_bias_;
  Index columns_;
  int32_t* output_;
};

}  // namespace tosaref::simd::TOSAREF_TARGET
