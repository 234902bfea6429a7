#pragma once

#include <unsupported/Eigen/CXX11/Tensor>

#include "ops/operand.h"

namespace tosaref {

template <class T, int Rank>
class View {
 public:
  View(T* elements, const std::array<Index, Rank>& sizes) : map_(elements, sizes) {}

  [[nodiscard]] Index dimension(int axis) const { return map_.dimension(axis); }

  template <class... Indices>
  T& operator()(Indices... index) const {
    return noted_access(map_(Index{index}...));
  }

 private:
  Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor, Index>> map_;
};

/// An operand of fixed rank, to be indexed as view(n, y, x, c).
template <class T, int Rank>
View<T, Rank> view(const Operand& operand) {
  return {operand.elements<T>(), operand.dims<Rank>()};
}

}  // namespace tosaref
