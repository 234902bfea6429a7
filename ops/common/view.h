#pragma once

#include "ops/operand.h"

namespace tosaref {

/// The sizes of a row-major tensor whose rank is fixed.
template <int Rank>
class Dimensions {
 public:
  explicit Dimensions(const std::array<Index, Rank>& sizes) : sizes_(sizes) {}

  [[nodiscard]] Index dimension(int axis) const { return sizes_[axis]; }

 protected:
  /// tensor_index_to_offset
  [[nodiscard]] Index offset_of(const std::array<Index, Rank>& index) const {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      assert(((0 <= index[Axis] && index[Axis] < sizes_[Axis]) && ...));
      Index offset = 0;
      ((offset = offset * sizes_[Axis] + index[Axis]), ...);
      return offset;
    }
    (std::make_index_sequence<Rank>());
  }

 private:
  std::array<Index, Rank> sizes_;
};

template <class T, int Rank>
class View : public Dimensions<Rank> {
 public:
  View(const Operand& operand, const std::array<Index, Rank>& sizes)
      : Dimensions<Rank>(sizes), elements_(operand.elements<T>()) {}

  template <class... Indices>
  T& operator()(Indices... index) const {
    static_assert(sizeof...(index) == Rank);
    return noted_access(elements_[this->offset_of({index...})]);
  }

 private:
  T* elements_;
};

/// The type is known only at run time, so the elements can only be read.
template <int Rank>
class View<AnyFloat, Rank> : public Dimensions<Rank> {
 public:
  View(const Operand& operand, const std::array<Index, Rank>& sizes)
      : Dimensions<Rank>(sizes),
        bytes_(operand.bytes()),
        element_size_(element_size(operand.dtype())),
        read_(number_reader(operand.dtype())) {}

  template <class... Indices>
  AnyFloat operator()(Indices... index) const {
    const Index offset = this->offset_of({index...});
    noted_access(bytes_[offset * element_size_]);
    return {read_(bytes_, offset)};
  }

 private:
  const std::byte* bytes_;
  Index element_size_;
  NumberReader read_;
};

/// An operand of fixed rank, to be indexed as view(n, y, x, c).
template <class T, int Rank>
View<T, Rank> view(const Operand& operand) {
  return {operand, operand.dims<Rank>()};
}

}  // namespace tosaref
