// What is known of a tensor's elements, whatever the inputs.
#pragma once

#include <memory>
#include <vector>

#include "analysis/interval.h"
#include "quant/tensor_values.h"

namespace tosaref {

/// An interval for each cell of a tensor. The grid of cells has the tensor's rank, and on each axis
/// its size or 1, as an operand that is broadcast does. So a cell is an element, a channel, the
/// whole tensor, or anything between. Copies are cheap.
class Ranges {
 public:
  Ranges() = default;
  /// Of a tensor whose elements are known.
  explicit Ranges(Tensor known);
  Ranges(Shape grid, std::vector<Interval> cells);
  Ranges(Index rank, const Interval& all) : Ranges(Shape(rank, 1), {all}) {}

  static Ranges whole(const TensorType& type) {
    return {type.shape.rank(), whole_range(type.dtype)};
  }

  [[nodiscard]] bool is_known() const { return read_ != nullptr; }
  [[nodiscard]] const Tensor& known() const { return known_; }

  [[nodiscard]] const Shape& grid() const { return known_.type.shape; }
  [[nodiscard]] Index count() const { return grid().count(); }

  [[nodiscard]] Interval operator[](Index cell) const {
    if (!is_known()) return (*cells_)[cell];
    const Interval number = Interval::only(read_(known_.data.data(), cell));
    return known_.type.dtype == DType::Int64 ? clipped(outwards(number), signed_range(64)) : number;
  }

  /// The interval that covers them all.
  [[nodiscard]] Interval hull() const;

  /// With the cells joined along each axis on which `coarser` has size 1.
  [[nodiscard]] Ranges joined_to(const Shape& coarser) const;

  /// An interval for each cell of another grid, with which this one aligns at the right.
  [[nodiscard]] std::vector<Interval> on(const Shape& other) const;

 private:
  Tensor known_;  ///< only its shape, if there are cells
  NumberReader read_ = nullptr;
  std::shared_ptr<const std::vector<Interval>> cells_;
};

/// The most cells that a tensor keeps, unless it has more channels.
inline constexpr Index usual_cells = 4096;

/// The grid, with as many leading axes joined as it takes to leave `most_cells`, or else channels.
Shape affordable(Shape grid, Index most_cells = usual_cells);

/// The coarsest grid that is as fine as both. They align at the right, and it has the first's rank.
Shape common_grid(Shape first, const Shape& second);

/// The grid, with the axes from `first` up to `last` joined.
Shape without_axes(Shape grid, Index first, Index last);

/// The steps between a grid's cells along the last `rank` axes: 0 where it has only one, or no
/// axis.
Shape cell_strides(const Shape& grid, Index rank);

/// Calls visit(position, cell) for each position of a shape, in order, with its cell in the grid.
template <class Visit>
void for_each_position(const Shape& shape, const Shape& grid, Visit visit) {
  if (shape.empty()) return visit(0, 0);
  const Shape strides = cell_strides(grid, shape.rank());
  const Shape rows = without_axes(shape, shape.rank() - 1, shape.rank());
  Shape row(shape.size());
  Index position = 0;
  do {
    Index first = 0;
    for (Index axis : range(shape.rank())) first += row[axis] * strides[axis];
    for (Index i : range(shape.back())) visit(position++, first + i * strides.back());
  } while (rows.advance(row));
}

/// Covers both. The second may be of a tensor that is broadcast to the first's shape.
Ranges operator|(const Ranges& a, const Ranges& b);

/// Whether all that `inner` allows, `outer` does.
bool covers(const Ranges& outer, const Ranges& inner);

}  // namespace tosaref
