#pragma once

#include "kernels/simd/jobs.h"

namespace tosaref::simd {

/// The steps between a finished sum and the output.
struct Epilogue {
  DType sum_type;  ///< of the product's own output
  DType output_type;
  const std::byte* bias = nullptr;  ///< of `sum_type`
  bool has_one_bias = false;

  /// RESCALE, if there are multipliers. Both lists can be read a vector past the last column.
  const std::int32_t* multipliers = nullptr;
  const std::int32_t* shifts = nullptr;
  bool double_round = false;
  std::int32_t output_zp = 0;

  /// CLAMP, or the range of a RESCALE's output.
  bool clamps = false;
  bool ignores_nan = false;
  double low = 0;
  double high = 0;
};

/// How weights are kept between runs. A panel has the columns of one tile: a row for each word of
/// the sum, and in that row the word's elements for each column, as the tensor has them.
///
/// Elements of four bits share their bytes with those of the next vector, and those of six are at
/// the top of theirs. Floats of up to eight have a row of scales before each block of rows.
struct PanelForm {
  Index lanes;
  Index columns;
  Index per_word;      ///< elements
  Index element_bits;  ///< 4, 8, 16 or 32
  bool has_scales;

  [[gnu::always_inline]] [[nodiscard]] constexpr Index row_bytes(Index vectors) const {
    return (vectors * element_bits + 7) / 8 * lanes * per_word;
  }
};

struct KeptPanels {
  const std::byte* data;
  Index panel_bytes;
  /// Of each column's weights, where a word has four of them.
  const std::int32_t* column_sums;
};

struct LaneOrder;

/// A convolution or a matrix product. A row is one output position, and a column one channel.
struct ProductJob {
  OperandType input_type;
  OperandType weight_type;
  OperandType scale_type;  ///< set where the scales are tensors of their own
  DType accumulator;
  bool is_mixed = false;          ///< floats that need AnyFloats
  bool is_matmul = false;         ///< its products are not rounded to the accumulator's type
  bool has_columns_last = false;  ///< the weights are [channels, columns]
  std::array<Axis, 3> axes;       ///< depth, height, width
  Index batches = 1;
  Index channels;
  Index columns;
  std::int32_t input_zp = 0;
  std::int32_t weight_zp = 0;
  /// No partial sum of int8 products is larger in magnitude. It may be past int32.
  Index most_sum = 0;
  Epilogue epilogue;
  const LaneOrder* order = nullptr;  ///< a datapath's, for fp32 sums

  const std::byte* input = nullptr;
  const std::byte* weights = nullptr;
  const KeptPanels* kept = nullptr;  ///< in place of `weights`
  const std::byte* input_scales = nullptr;
  const std::byte* weight_scales = nullptr;
  std::byte* output = nullptr;

  [[gnu::always_inline]] [[nodiscard]] Index rows() const {
    return batches * axes[0].output * axes[1].output * axes[2].output;
  }
  /// The products in each sum.
  [[gnu::always_inline]] [[nodiscard]] Index depth() const {
    return axes[0].kernel * axes[1].kernel * axes[2].kernel * channels;
  }
};

}  // namespace tosaref::simd
