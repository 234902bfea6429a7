// What a node's attributes and constant inputs mean, decoded once by ops/. The plain loops, the
// kernels, the test generator and `diff` all read these.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <variant>
#include <vector>

#include "core/attributes.h"
#include "core/description.h"

namespace tosaref {

/// How a kernel moves along one spatial axis.
struct WindowAxis {
  /// The input position under kernel position `k`, for output position `o`. It may be in padding.
  [[nodiscard]] Index input_at(Index o, Index k) const {
    return o * stride - pad_before + k * dilation;
  }

  /// In a transposed convolution: the input position that reaches output position `o` through
  /// kernel position `k`, or -1. It may be outside the image.
  [[nodiscard]] Index spread_from(Index o, Index k) const {
    const Index spread = o - pad_before - k;
    return spread % stride == 0 ? spread / stride : -1;
  }

  std::string_view name;
  Index kernel;
  Index stride;
  Index pad_before;  ///< out_pad, in a transposed convolution
  Index pad_after;
  Index dilation;
};

/// The geometry of a pool or a convolution.
struct Window {
  /// The axes, for a structured binding.
  template <std::size_t Count>
  [[nodiscard]] std::array<WindowAxis, Count> along() const {
    std::array<WindowAxis, Count> fixed{};
    std::copy_n(axes.begin(), Count, fixed.begin());
    return fixed;
  }

  [[nodiscard]] Shape kernel() const {
    Shape sizes;
    for (const WindowAxis& axis : axes) sizes.push_back(axis.kernel);
    return sizes;
  }

  /// As the attribute has it: before and after, for each axis.
  [[nodiscard]] Shape padding() const {
    Shape pairs;
    for (const WindowAxis& axis : axes)
      pairs.insert(pairs.end(), {axis.pad_before, axis.pad_after});
    return pairs;
  }

  std::vector<WindowAxis> axes;  ///< depth if there is one, then height and width
};

/// The axes before the last two of a matrix product's operands. They align at the right, and
/// broadcast.
struct Batches {
  /// Which of its matrices an operand with these batch axes gives to matrix `n` of the output.
  [[nodiscard]] Index matrix_of(const Shape& operand, Index n) const {
    Index matrix = 0;
    Index stride = 1;
    for (Index axis = output.rank() - 1; axis >= 0; --axis) {
      if (operand[axis] > 1) matrix += n % output[axis] * stride;
      n /= output[axis];
      stride *= operand[axis];
    }
    return matrix;
  }

  // All have the output's rank.
  Shape input;
  Shape weight;
  Shape output;
};

/// A convolution or a matrix product.
struct Product {
  [[nodiscard]] bool is_matrix_product() const { return operation == Operation::matrix_product; }
  [[nodiscard]] bool is_depthwise() const { return layout == WeightLayout::HWIM; }

  Operation operation;
  WeightLayout layout;
  Window window;    ///< without axes in a matrix product
  Batches batches;  ///< without axes in a convolution
  DType accumulator;
  Index length;  ///< KS: the products in each sum

  // Positions among the node's inputs, or `absent`. The first factor is always the first input.
  static constexpr int absent = -1;
  int weight;
  int bias;
  int input_scale;
  int weight_scale;
  int input_zero_point;
  int weight_zero_point;
};

/// (value - input_zp) * multiplier / 2^shift + output_zp, clipped to [lowest, highest].
struct Rescale {
  struct Channel {
    std::int32_t multiplier;
    int shift;
  };

  bool scale32;
  Rounding rounding;
  bool input_unsigned;
  bool output_unsigned;
  /// These four are unsigned where the elements are.
  std::int64_t input_zp;
  std::int64_t output_zp;
  std::int64_t lowest;
  std::int64_t highest;
  std::vector<Channel> channels;  ///< one for each position on the last axis, or one for all
};

/// Output position o of a RESIZE lies at input position (o * denominator + offset) / numerator.
struct GridAxis {
  std::string_view name;
  Index input_size;
  Index numerator;
  Index denominator;
  Index offset;
  Index border;
};

using Grid = std::array<GridAxis, 2>;  ///< height, then width

/// The view of a pool, a product, a RESCALE or a RESIZE. Other operators have none.
using NodeView = std::variant<std::monostate, Window, Product, Rescale, Grid>;

}  // namespace tosaref
