// Computes a convolution or a matrix product with another way to add its terms.
#pragma once

#include <functional>
#include <span>

#include "reference_model/lone_operator.h"

namespace tosaref::mistakes {

/// The two factors of one product, without their zero points.
struct Term {
  double value;
  double weight;
};

using Sum = std::function<double(std::span<const Term> terms, double bias)>;

/// The terms come in the specification's order. Those in the padding are left out, unless they are
/// asked for. Scales must be inside the operands.
Tensor with_sums(const LoneOperator& lone, const Sum& sum, bool multiplies_padding = false);

}  // namespace tosaref::mistakes
