#pragma once

#include <unsupported/Eigen/CXX11/Tensor>

#include "ops/operand.h"

namespace tosaref {

template <class T, int Rank>
using View = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor, Index>>;

/// An operand of fixed rank, to be indexed as view(n, y, x, c).
template <class T, int Rank>
View<T, Rank> view(const Operand& operand) {
  return {operand.elements<T>(), operand.dims<Rank>()};
}

}  // namespace tosaref
