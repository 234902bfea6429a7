#include "analysis/ranges/ranges.h"

namespace tosaref {
namespace {

bool are_one_tensor(const Ranges& a, const Ranges& b) {
  if (!a.is_known() || !b.is_known() || a.known().type != b.known().type) return false;
  const std::byte* first = a.known().data.data();
  return std::equal(first, first + a.known().type.size_in_bytes(), b.known().data.data());
}

}  // namespace

Ranges::Ranges(Tensor known) : known_(std::move(known)), read_(number_reader(known_.type.dtype)) {}

Ranges::Ranges(Shape grid, std::vector<Interval> cells) {
  if (std::ranges::count(cells, cells.front()) == std::ssize(cells)) {
    std::ranges::fill(grid, 1);
    cells = {cells.front()};
  }
  known_.type.shape = std::move(grid);
  cells_ = std::make_shared<const std::vector<Interval>>(std::move(cells));
}

Interval Ranges::hull() const {
  Interval all;
  for (Index cell : range(count())) all |= (*this)[cell];
  return all;
}

Ranges Ranges::joined_to(const Shape& coarser) const {
  Shape kept = grid();
  const Shape strides = cell_strides(coarser, kept.rank());
  for (Index axis : range(kept.rank())) {
    if (strides[axis] == 0) kept[axis] = 1;
  }
  if (kept == grid()) return *this;
  std::vector<Interval> cells(kept.count());
  for_each_position(grid(), kept, [&](Index mine, Index cell) { cells[cell] |= (*this)[mine]; });
  return {kept, std::move(cells)};
}

std::vector<Interval> Ranges::on(const Shape& other) const {
  const Ranges joined = joined_to(other);
  std::vector<Interval> cells(other.count());
  for_each_position(other, joined.grid(),
                    [&](Index cell, Index mine) { cells[cell] = joined[mine]; });
  return cells;
}

Shape affordable(Shape grid, Index most_cells) {
  constexpr Index most_channels = 1 << 20;
  for (Index axis : range(grid.rank())) {
    const bool is_last = axis + 1 == grid.rank();
    if (grid.count() > (is_last ? std::max(most_channels, most_cells) : most_cells)) grid[axis] = 1;
  }
  return grid;
}

Shape common_grid(Shape first, const Shape& second) {
  for (Index back : range(1, std::min(first.rank(), second.rank()) + 1))
    first.end()[-back] = std::max(first.end()[-back], second.end()[-back]);
  return first;
}

Shape without_axes(Shape grid, Index first, Index last) {
  std::fill(grid.begin() + first, grid.begin() + last, 1);
  return grid;
}

Shape cell_strides(const Shape& grid, Index rank) {
  Shape strides(rank);
  Index stride = 1;
  for (Index back : range(1, std::min(rank, grid.rank()) + 1)) {
    if (grid.end()[-back] > 1) strides.end()[-back] = stride;
    stride *= grid.end()[-back];
  }
  return strides;
}

Ranges operator|(const Ranges& a, const Ranges& b) {
  if (are_one_tensor(a, b)) return a;
  const Shape grid = affordable(common_grid(a.grid(), b.grid()));
  std::vector<Interval> cells = a.on(grid);
  std::ranges::transform(cells, b.on(grid), cells.begin(), std::bit_or<>());
  return {grid, std::move(cells)};
}

bool covers(const Ranges& outer, const Ranges& inner) {
  if (outer.is_known()) return are_one_tensor(outer, inner);
  return std::ranges::equal(outer.on(outer.grid()), inner.on(outer.grid()), &Interval::covers);
}

}  // namespace tosaref
