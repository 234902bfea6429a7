// The terms in which an operator's file says what kind of operator it is. Code outside ops/ asks
// for these, and not for an operator's name.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <string_view>

namespace tosaref {

/// Which elements of the inputs meet in one element of the output.
enum class Family {
  elementwise,  ///< those at the same position, after any broadcasting, and their block's scale
  window,       ///< those under a window that slides over an image: the pools
  product,      ///< those of a dot product with weights: convolutions and matrix products
  reduction,    ///< those along one axis
  movement,     ///< one, from a position that the shapes decide
  indexed,      ///< one, from or to a position that a tensor of indices holds
  resampling,   ///< the neighbours of a position on another grid
  transform,    ///< all of an image, as in a Fourier transform
  shape,        ///< none: it works on shape_t values, before any run
  constant,     ///< none: the file holds the result
  control,      ///< whichever its subgraphs use
  variable,     ///< one, to or from a variable
  custom,       ///< whichever a plug-in uses
};

/// What is done with the elements that meet. ADD, REDUCE_SUM and ADD_SHAPE all have `add`.
enum class Operation {
  other,  ///< nothing that code outside ops/ needs to know
  copy,   ///< the output has the first input's elements, in their order
  add,
  subtract,
  multiply,
  divide,  ///< for the quotient, or for the remainder
  negate,
  absolute,
  power,
  logarithm,
  sinusoid,
  count_bits,
  shift_left,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  round_to_integer,
  maximum,
  minimum,
  mean,
  clip,
  test_equality,
  select,
  look_up,
  cast,
  rescale,
  matrix_product,
  convolution,
  transposed_convolution,
  measure,  ///< it reads a tensor's shape, and none of its elements
  branch,
  loop,
  declare,
};

/// What an argument is for.
enum class Role {
  // Tensors that are computed with.
  data,
  weight,  ///< the second factor of a product
  bias,
  scale,  ///< a scale for each block of the argument before it
  table,
  pad_value,
  shift_amount,  ///< for each element
  condition,
  variable,  ///< it stands for the specification's `name` attribute

  // Parameters, which say how to compute.
  input_zero_point,
  weight_zero_point,
  output_zero_point,
  multiplier,
  shift,
  index,         ///< a position to read from, or one that is found
  target_index,  ///< a position to write to
  row_count,

  // Parameters that decide the output's shape.
  kernel,
  stride,
  padding,
  dilation,
  new_shape,
  start,
  size,
  multiples,
  sampling_grid,
};

constexpr std::string_view to_string(Role role) {
  constexpr auto names = std::to_array<std::string_view>({"data",
                                                          "weight",
                                                          "bias",
                                                          "scale",
                                                          "table",
                                                          "pad value",
                                                          "shift amount",
                                                          "condition",
                                                          "variable",
                                                          "input zero point",
                                                          "weight zero point",
                                                          "output zero point",
                                                          "multiplier",
                                                          "shift",
                                                          "index",
                                                          "target index",
                                                          "row count",
                                                          "kernel",
                                                          "stride",
                                                          "padding",
                                                          "dilation",
                                                          "new shape",
                                                          "start",
                                                          "size",
                                                          "multiples",
                                                          "sampling grid"});
  static_assert(names.size() == static_cast<std::size_t>(Role::sampling_grid) + 1);
  return names[static_cast<std::size_t>(role)];
}

constexpr bool is_parameter(Role role) { return role >= Role::input_zero_point; }
constexpr bool decides_shape(Role role) { return role >= Role::row_count; }
constexpr bool is_zero_point(Role role) {
  return role >= Role::input_zero_point && role <= Role::output_zero_point;
}

/// The order of the axes of a product's weights, in the specification's letters.
enum class WeightLayout {
  none,
  OHWI,  ///< output channel, the kernel's axes, input channel
  HWIM,  ///< depthwise: the kernel's axes, input channel, multiplier
  NCW,   ///< a batch of matrices, with a column for each output
  NWC,   ///< a batch of matrices, with a row for each output
};

constexpr int first_kernel_axis(WeightLayout layout) {
  return layout == WeightLayout::HWIM ? 0 : 1;
}

/// Values that an argument's elements may have, as far as its type holds them.
struct LegalValues {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool allows_zero = true;
  bool allows_nan = true;
};

}  // namespace tosaref
