// The ranges of pools, reductions and RESIZE, which combine elements of one channel without
// weights.

#include "analysis/ranges/sum.h"
#include "analysis/ranges/transfer.h"
#include "ops/decode.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

/// The ranges in which each cell is function(all the pixels of its image and channel, cell).
template <class Function>
Ranges map_channels(Transfer& op, Function function) {
  op.grid = affordable(without_axes(op.given.front().grid(), 1, 3), op.most_cells);
  std::vector<Interval> cells = op.given.front().on(op.grid);
  for (Index cell : range(std::ssize(cells))) cells[cell] = function(cells[cell], cell);
  return {op.grid, std::move(cells)};
}

/// One term, after so many roundings.
Interval rounded_often(const Interval& term, DType dtype, double steps) {
  Sum alone;
  alone.add(term);
  return alone.rounded(dtype, steps);
}

Ranges mean_ranges(Transfer& op) {
  const DType dtype = op.output().dtype();
  const DType accumulator = op.attributes.acc_type;
  const Shape kernel = window_of(op).kernel();
  const Shape& image = op.inputs.front().shape();
  const auto count =
      static_cast<double>(std::min(kernel[0], image[1]) * std::min(kernel[1], image[2]));
  const Interval input_zp = op.zero_point(Role::input_zero_point);
  const Interval output_zp = op.zero_point(Role::output_zero_point);

  return map_channels(op, [&](const Interval& pixels, Index cell) {
    const Interval term = pixels - input_zp;
    Sum sum;
    sum.add(term, count);
    if (op.gives_floats()) {
      // The count is rounded to the accumulator's type too.
      if (count > format_of(accumulator).highest) return whole_range(dtype);
      const Interval total = sum.rounded(accumulator, 2);
      return rounded_often({total.least / count, total.most / count, total.has_nan}, dtype, 0);
    }
    op.accumulate(sum.partial_sums(), accumulator, cell);
    // The reciprocal is too close to the true one to take a mean past its terms.
    return clipped(term + output_zp, whole_range(dtype));
  });
}

Ranges sum_ranges(Transfer& op) {
  const Index axis = op.attributes.axis;
  const DType dtype = op.output().dtype();
  const Ranges& input = op.given.front();
  op.grid = affordable(without_axes(input.grid(), axis, axis + 1), op.most_cells);
  Shape lines = op.grid;
  lines[axis] = input.grid()[axis];
  const Index times = op.inputs.front().shape()[axis] / lines[axis];

  const std::vector<Interval> terms = input.on(lines);
  std::vector<Sum> sums(op.grid.count());
  for_each_position(lines, op.grid, [&](Index term, Index cell) {
    sums[cell].add(terms[term], static_cast<double>(times));
  });
  std::vector<Interval> cells;
  for (const Sum& sum : sums) {
    if (op.gives_floats()) {
      cells.push_back(rounded_often(sum.rounded(accumulator_of(op)), dtype, 0));
    } else {
      op.accumulate(sum.partial_sums(), dtype, std::ssize(cells));
      cells.push_back(clipped(sum.total(), whole_range(dtype)));
    }
  }
  return {op.grid, std::move(cells)};
}

}  // namespace

Outcome pool_ranges(Transfer& op) {
  if (op.definition.is(Operation::mean)) return mean_ranges(op);
  return map_channels(op, [](const Interval& pixels, Index /*cell*/) { return pixels; });
}

Outcome reduction_ranges(Transfer& op) {
  const Index axis = op.attributes.axis;
  const Ranges& input = op.given.front();
  if (op.definition.gives(Role::index))
    return Ranges(op.output().rank(),
                  {0, static_cast<double>(op.inputs.front().shape()[axis] - 1)});
  if (op.definition.is(Operation::add)) return sum_ranges(op);
  if (op.definition.is(Operation::maximum) || op.definition.is(Operation::minimum))
    return input.joined_to(affordable(without_axes(input.grid(), axis, axis + 1), op.most_cells));
  return {};
}

Outcome resampled_ranges(Transfer& op) {
  const auto [y, x] = grid_of(op);
  // An integer pixel's four weights add up to the product of the two numerators.
  const Interval weights = Interval::only(static_cast<double>(y.numerator * x.numerator));
  return map_channels(op, [&](const Interval& pixels, Index /*cell*/) {
    if (op.attributes.mode == ResizeMode::NEAREST) return pixels;
    if (!op.gives_floats()) return pixels * weights;
    Interval mixed = rounded_often(pixels, op.output().dtype(), 12);
    mixed.has_nan |= pixels.magnitude() == unbounded;  // a weight may be 0
    return mixed;
  });
}

}  // namespace tosaref
