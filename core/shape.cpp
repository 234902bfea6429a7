#include "core/shape.h"

namespace tosaref {

Index Shape::count(Index first, Index last) const {
  Index product = 1;
  for (Index axis : range(first, last)) product *= (*this)[axis];
  return product;
}

std::optional<Index> Shape::checked_count() const {
  Index product = 1;
  for (Index size : *this) {
    if (size < 0 || __builtin_mul_overflow(product, size, &product)) return std::nullopt;
  }
  return product;
}

Shape Shape::without_ones() const {
  Shape rest = *this;
  std::erase(rest, 1);
  return rest;
}

Shape Shape::strides() const {
  Shape strides(size(), 1);
  for (Index axis = rank() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * (*this)[axis];
  return strides;
}

Index Shape::offset_of(const Shape& index) const {
  Index offset = 0;
  for (Index axis : range(rank())) offset = offset * (*this)[axis] + index[axis];
  return offset;
}

Shape Shape::index_of(Index offset) const {
  Shape index(size());
  for (Index axis = rank() - 1; axis >= 0; --axis) {
    index[axis] = offset % (*this)[axis];
    offset /= (*this)[axis];
  }
  return index;
}

bool Shape::advance(Shape& index) const {
  for (Index axis = rank() - 1; axis >= 0; --axis) {
    if (++index[axis] < (*this)[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

std::string to_string(const Shape& shape) {
  constexpr Index most_shown = 40;  // above any legal rank; a damaged file can claim millions
  std::string text = "[";
  for (Index axis : range(shape.rank())) {
    if (axis > 0) text += ", ";
    if (axis == most_shown) return text + "...]";
    text += std::to_string(shape[axis]);
  }
  return text + "]";
}

}  // namespace tosaref
