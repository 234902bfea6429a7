#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/dtype.h"

namespace tosaref::simd {

/// The lanes of the widest vector, in 32-bit words.
inline constexpr Index most_lanes = 16;

/// Output position o and kernel position k meet input position (o * stride - pad + k * dilation) /
/// divisor, if that is whole and inside.
struct Axis {
  Index input = 1;
  Index output = 1;
  Index kernel = 1;
  Index stride = 1;
  Index pad = 0;
  Index dilation = 1;
  Index divisor = 1;
};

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

struct OperandType {
  DType dtype;
  Index size;
  /// For floats whose value is in one byte: what each of the 256 stands for.
  const float* values;
};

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
  Epilogue epilogue;

  const std::byte* input = nullptr;
  const std::byte* weights = nullptr;
  const std::byte* input_scales = nullptr;
  const std::byte* weight_scales = nullptr;
  std::byte* output = nullptr;
};

/// The two input positions around one output position of a RESIZE, along one axis.
struct Sample {
  Index offsets[2];         ///< in elements
  std::int32_t weights[2];  ///< integers, or the bits of fp32s
};

/// One output row.
struct ResizeJob {
  DType dtype;
  Index channels;
  Sample row;
  const Sample* columns;
  Index width;
  const std::byte* image;
  const std::byte* image_end;
  std::byte* output;
};

enum class Fold { sum, product, mean, maximum, minimum };

/// A pool over an NHWC image, or a reduction in that disguise. A row is one output pixel.
struct FoldJob {
  Fold fold;
  DType dtype;
  bool rounds_each_step = false;  ///< to `dtype`; otherwise a float result is rounded at the end
  bool ignores_nan = false;
  Index batches;
  Axis y;
  Axis x;
  Index channels;
  std::int32_t input_zp = 0;
  std::int32_t output_zp = 0;
  /// reciprocal_scale(), as {multiplier, shift}.
  std::array<std::int32_t, 2> (*reciprocal)(Index count) = nullptr;

  const std::byte* input = nullptr;
  std::byte* output = nullptr;
};

}  // namespace tosaref::simd
