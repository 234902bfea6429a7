#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/dtype.h"

namespace tosaref::simd {

/// The lanes of the widest vector, in 32-bit words.
inline constexpr Index most_lanes = 16;

/// With such a shift, a RESCALE's rounding and a zero point of 8 bits fit the product's high word.
inline constexpr int least_quick_shift = 33;
inline constexpr int most_quick_shift = 53;

/// Output position o and kernel position k meet input position o * stride - pad + k * dilation, if
/// that is inside.
struct Axis {
  Index input = 1;
  Index output = 1;
  Index kernel = 1;
  Index stride = 1;
  Index pad = 0;
  Index dilation = 1;
};

struct OperandType {
  DType dtype;
  Index size;
  /// For floats whose value is in one byte: what each of the 256 stands for.
  const float* values;
  int bits;           ///< without a scale
  int exponent_bits;  ///< of such a float; 0 for mxint8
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
  bool rounds_each_step = false;  ///< to `dtype`, or fp16 for fp8; or else once, at the end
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

/// ARGMAX or ARGMIN along the middle axis of [rows, size, channels].
struct ExtremeJob {
  DType dtype;
  bool is_minimum;
  bool ignores_nan;
  Index rows;
  Index size;
  Index channels;
  Index index_size;  ///< 4 or 8

  const std::byte* input = nullptr;
  std::byte* output = nullptr;
};

/// The outputs of a Fourier transform that are summed together.
inline constexpr Index fourier_group = most_lanes / 2;

/// One group of one output row.
struct FourierJob {
  Index height;
  Index width;
  Index row;
  /// [height, width, 2, fourier_group]: for each step of the angle along y and for each input
  /// column, the outputs' cosines and then their sines. A real transform skips a sine of 0.
  const double* rotations;
  const float* real;
  const float* imaginary;  ///< null in a real transform
  double* sums;            ///< [2, fourier_group]
};

/// A tile of dot products of integers, with the extremes of their partial sums.
struct PartialSumJob {
  static constexpr Index rows = 4;
  static constexpr Index columns = most_lanes / 2;

  Index depth;
  const double* inputs;   ///< [rows, depth]
  const double* weights;  ///< [depth, columns]
  // Each is [rows, columns].
  double* totals;
  double* lowest;
  double* highest;
};

/// Between floats and blocks. Without `scales`, each value has a copy of its scale after it.
struct BlockCastJob {
  DType float_type;
  OperandType value_type;
  float least_normal;  ///< of the values
  float highest;
  double limit;                       ///< what a block's largest number must stay below
  std::array<int, 2> byte_under_nan;  ///< for a negative NaN, and for any other number

  std::byte* floats = nullptr;
  std::byte* values = nullptr;
  std::byte* scales = nullptr;
};

/// A matrix of elements of 1, 2 or 4 bytes, with at least 16 bytes each way, or else three rows and
/// an output without gaps. Strides are in bytes.
struct TransposeJob {
  Index element_size;
  Index rows;
  Index columns;
  const std::byte* input;
  Index input_stride;
  std::byte* output;
  Index output_stride;
};

}  // namespace tosaref::simd
