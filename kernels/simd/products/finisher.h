#pragma once

#include "kernels/simd/integers.h"
#include "kernels/simd/products/job.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// Applies a product's epilogue to one vector's width of columns.
class Finisher {
 public:
  /// `correction` is added to every int32 sum.
  Finisher(const ProductJob& job, Index first_column, Ints correction);

  /// Takes `count` rows of int32 or fp32 sums, `stride` words apart, and writes their outputs.
  void finish(const int32_t* sums, Index stride, Index first_row, Index count);
  /// The same for int48 sums.
  void finish(const int64_t* sums, Index stride, Index first_row, Index count);

  /// Whether every REQUIRE has held so far.
  [[nodiscard]] bool is_sound() const;

 private:
  template <class T, class Convert>
  void write_rows(const int32_t* sums, Index stride, Index first_row, Index count, Convert convert);
  void finish_quickly(const int32_t* sums, Index stride, Index first_row, Index count);
  void finish_integers(const int32_t* sums, Index stride, Index first_row, Index count);
  void finish_floats(const int32_t* sums, Index stride, Index first_row, Index count);

  Ints multipliers_;
  Ints shifts_;
  Ints bias_;
  Ints offset_;  ///< the bias and the correction
  // The extremes of the biased sums. Both REQUIREs on them are checked on these alone.
  Ints least_;
  Ints most_;
  const ProductJob* job_;
  Index first_column_;
  Index width_;
  bool is_quick_;  ///< no sum can break a REQUIRE, and the output is int8
  bool is_wide_sound_ = true;
};

}  // namespace tosaref::simd::TOSAREF_TARGET
