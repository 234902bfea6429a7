#pragma once

#include <unsupported/Eigen/CXX11/Tensor>

#include "ops/operand.h"

namespace tosaref {

template <class T, int Rank>
class View {
 public:
  explicit View(const Operand& operand) : map_(operand.elements<T>(), operand.dims<Rank>()) {}

  [[nodiscard]] Index dimension(int axis) const { return map_.dimension(axis); }

  template <class... Indices>
  T& operator()(Indices... index) const {
    return noted_access(map_(Index{index}...));
  }

 private:
  Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor, Index>> map_;
};

/// The type is known only at run time, so the elements can only be read.
template <int Rank>
class View<AnyFloat, Rank> {
 public:
  explicit View(const Operand& operand)
      : bytes_(operand.bytes()),
        sizes_(operand.dims<Rank>()),
        element_size_(element_size(operand.dtype())),
        read_(number_reader(operand.dtype())) {}

  [[nodiscard]] Index dimension(int axis) const { return sizes_[axis]; }

  template <class... Indices>
  AnyFloat operator()(Indices... index) const {
    int axis = 0;
    Index offset = 0;
    ((offset = offset * sizes_[axis++] + index), ...);
    noted_access(bytes_[offset * element_size_]);
    return {read_(bytes_, offset)};
  }

 private:
  const std::byte* bytes_;
  std::array<Index, Rank> sizes_;
  Index element_size_;
  NumberReader read_;
};

/// An operand of fixed rank, to be indexed as view(n, y, x, c).
template <class T, int Rank>
View<T, Rank> view(const Operand& operand) {
  return View<T, Rank>(operand);
}

}  // namespace tosaref
