// The ranges of operators that only move elements.

#include "analysis/element_sources.h"
#include "analysis/ranges/transfer.h"
#include "quant/types.h"

namespace tosaref {
namespace {

/// Beyond it, a moved tensor gets one interval.
constexpr Index most_labels = 1 << 22;

/// The shape, without the axes along which the labels never change.
Shape grid_of(const Tensor& labels) {
  const Shape& shape = labels.type.shape;
  Shape grid = shape;
  for (Index axis : range(shape.rank())) {
    const Index step = shape.count(axis + 1, shape.rank());
    const Index block = step * shape[axis];
    bool repeats = true;
    for (Index start = 0; repeats && start < shape.count(); start += block) {
      const Int32* first = labels.data.as<Int32>() + start;
      repeats = std::equal(first + step, first + block, first);
    }
    if (repeats) grid[axis] = 1;
  }
  return grid;
}

/// Whether two indices of one batch can be equal.
bool may_repeat(const Ranges& indices, const Shape& shape) {
  if (shape[1] == 1) return false;
  if (indices.grid()[1] == 1) return true;
  for (Index n : range(indices.grid()[0])) {
    std::vector<Interval> row;
    for (Index w : range(shape[1])) row.push_back(indices[n * shape[1] + w]);
    std::ranges::sort(row, {}, &Interval::least);
    const auto overlap = [](const Interval& a, const Interval& b) { return a.most >= b.least; };
    if (std::ranges::adjacent_find(row, overlap) != row.end()) return true;
  }
  return false;
}

Ranges scattered(Transfer& op) {
  const Operand* indices = op.find_input(Role::target_index);
  Condition distinct = unless(may_repeat(op.of(Role::target_index), indices->shape()),
                              op.rule_for(Hazard::repeated_index), "two indices may be equal");
  distinct.operand = indices - op.inputs.data();
  op.require(distinct);
  op.rule_out(Hazard::repeated_index);
  const Ranges& rows = op.given.back();
  return op.given.front() | rows.joined_to(without_axes(rows.grid(), 1, 2));
}

Ranges gathered(Transfer& op) {
  const Ranges& values = op.given.front();
  const Operand* row_count = op.find_input(Role::row_count);
  Interval rows = op.of(Role::index).hull();
  if (row_count != nullptr) rows.most += row_count->number() - 1;

  const Index height = values.grid()[1];
  const Index width = values.grid()[2];
  const Shape grid = affordable(without_axes(values.grid(), 1, 2), op.most_cells);
  std::vector<Interval> cells(grid.count());
  for_each_position(values.grid(), grid, [&](Index source, Index cell) {
    const Index row = source / width % height;
    if (height == 1 || rows.has(static_cast<double>(row))) cells[cell] |= values[source];
  });
  return cells.front().is_empty() ? Ranges::whole(op.output().type())
                                  : Ranges(grid, std::move(cells));
}

}  // namespace

Outcome moved_ranges(Transfer& op) {
  std::vector<Ranges> sources;
  Interval all;
  Index elements = op.output().count();
  for (Index i : range(std::ssize(op.inputs))) {
    if (!is_moved(op, i)) continue;
    all |= sources.emplace_back(op.given[i].joined_to(affordable(op.given[i].grid()))).hull();
    elements += op.inputs[i].count();
  }
  const auto is_all = [&](const Ranges& each) { return each.count() == 1 && each[0] == all; };
  if (elements > most_labels || std::ranges::all_of(sources, is_all))
    return Ranges(op.output().rank(), all);

  // Each element is labelled with its cell, and the operator itself moves the labels.
  std::vector<Interval> labelled;
  std::vector<Tensor> labels;
  for (Index i : range(std::ssize(op.inputs))) {
    if (!is_moved(op, i)) continue;
    const Ranges& source = sources[labels.size()];
    const Shape& shape = op.inputs[i].shape();
    auto* label = labels.emplace_back(Tensor::allocate({DType::Int32, shape})).data.as<Int32>();
    for_each_position(shape, source.grid(), [&](Index element, Index cell) {
      label[element] = static_cast<Int32>(std::ssize(labelled) + cell);
    });
    for (Index cell : range(source.count())) labelled.push_back(source[cell]);
  }
  const Tensor moved = moved_labels(op, labels);
  const Shape grid = affordable(grid_of(moved), op.most_cells);
  std::vector<Interval> cells(grid.count());
  for_each_position(moved.type.shape, grid, [&](Index element, Index cell) {
    cells[cell] |= labelled[moved.data.as<Int32>()[element]];
  });
  return Ranges(grid, std::move(cells));
}

Outcome indexed_ranges(Transfer& op) {
  return op.definition.takes(Role::target_index) ? scattered(op) : gathered(op);
}

}  // namespace tosaref
