#pragma once

// The six data sets of the specification's Appendix A, for the operands of dot products.

#include "core/op.h"
#include "core/tensor.h"

namespace tosaref {

struct DotProductData {
  Op op;
  Index input_position;
  Index set;     ///< S, from 0 to 5
  Index length;  ///< KS
  DType output_type;
  Shape kernel;    ///< of a pool or a convolution
  Index axis = 0;  ///< of REDUCE_SUM
  /// Arm's generator departs from the appendix in set 5.
  bool follows_arm = false;
  DType other_type = DType::Unknown;  ///< of the other operand, if that may differ
  /// For a bias: the type of the first operand, which decides B together with `other_type`.
  DType operand_type = DType::Unknown;
};

inline constexpr Index dot_product_sets = 6;

/// MIN_DOT_PRODUCTS: the outputs that a test needs for its statistics to mean something.
inline constexpr Index min_dot_products = 1000;

/// For the *_BLOCK_SCALED operators, `tensor` holds the values with their scales, and the positions
/// count as if those were one input. Throws a Failure if the description does not suit the tensor.
void fill_dot_product(const Tensor& tensor, const DotProductData& data);

}  // namespace tosaref
