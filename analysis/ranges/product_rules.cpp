// The ranges of convolutions and matrix products. Each weight is read once, with the range of the
// input channel that it multiplies.

#include <numeric>

#include "analysis/ranges/sum.h"
#include "analysis/ranges/transfer.h"
#include "ops/decode.h"

namespace tosaref {
namespace {

/// The two factors of the terms, and what becomes of their sums.
class Factors {
 public:
  explicit Factors(Transfer& op)
      : product(product_of(op)),
        op_(op),
        input_zp_(op.zero_point(Role::input_zero_point)),
        weight_zp_(op.zero_point(Role::weight_zero_point)) {}

  [[nodiscard]] Interval term(const Interval& input, const Interval& weight) const {
    return (input - input_zp_) * (weight - weight_zp_);
  }

  /// The output's cell, after its last term.
  [[nodiscard]] Interval finish(Sum sum, const Interval& bias, Index cell) const {
    if (op_.options.watchdog) op_.options.watchdog();
    if (op_.gives_floats()) {
      Sum biased;
      biased.add(sum.rounded(product.accumulator));
      biased.add(bias);
      return biased.rounded(op_.output().dtype());
    }
    sum.add(bias);
    op_.accumulate(sum.partial_sums(), product.accumulator, cell);
    return clipped(sum.total(), whole_range(op_.output().dtype()));
  }

  const Product product;

 private:
  Transfer& op_;
  Interval input_zp_;
  Interval weight_zp_;
};

/// A position in the kernel that some output uses.
struct KernelTap {
  Index weights;  ///< its first cell
  /// A transposed convolution's outputs each use the taps of one phase.
  Index phase = 0;
  bool may_be_skipped = false;
};

std::vector<KernelTap> kernel_taps(const Transfer& op, const Product& product,
                                   const Shape& strides) {
  std::vector<KernelTap> taps{{0}};
  for (Index i : range(std::ssize(product.window.axes))) {
    const WindowAxis& axis = product.window.axes[i];
    const Index size = op.inputs.front().shape()[i + 1];
    std::vector<KernelTap> finer;
    for (const KernelTap& outer : taps) {
      for (Index k : range(axis.kernel)) {
        KernelTap tap = outer;
        tap.weights += k * strides[first_kernel_axis(product.layout) + i];
        if (product.operation == Operation::transposed_convolution) {
          tap.phase = tap.phase * std::min(axis.stride, axis.kernel) + k % axis.stride;
          tap.may_be_skipped = true;
        } else {
          const Index first = axis.input_at(0, k);
          const Index last = axis.input_at(op.output().shape()[i + 1] - 1, k);
          if (last < 0 || first >= size) continue;
          tap.may_be_skipped |= first < 0 || last >= size;
        }
        finer.push_back(tap);
      }
    }
    taps = std::move(finer);
  }
  return taps;
}

Ranges convolution_ranges(Transfer& op) {
  const Factors factors(op);
  const Product& product = factors.product;
  const Index input_channels = op.inputs.front().shape().back();
  const Index channels = op.output().shape().back();
  const Index multiplier = channels / input_channels;
  op.grid = without_axes(op.output().shape(), 0, op.output().rank() - 1);

  const std::vector<Interval> inputs = op.given.front().on({input_channels});
  const std::vector<Interval> biases = op.of(Role::bias).on({channels});
  const Ranges& weights = op.given[product.weight];
  const Shape strides = cell_strides(weights.grid(), op.inputs[product.weight].rank());
  const std::vector<KernelTap> taps = kernel_taps(op, product, strides);
  Index phases = 1;
  for (const KernelTap& tap : taps) phases = std::max(phases, tap.phase + 1);

  std::vector<Interval> cells(channels);
  for (Index oc : range(channels)) {
    std::vector<Sum> sums(phases);
    for (const KernelTap& tap : taps) {
      const auto add = [&](Index ic, Index weight) {
        const Interval term = factors.term(inputs[ic], weights[tap.weights + weight]);
        sums[tap.phase].add(tap.may_be_skipped ? term | Interval{0, 0} : term);
      };
      if (product.is_depthwise()) {
        add(oc / multiplier, oc / multiplier * strides[2] + oc % multiplier * strides[3]);
      } else {
        for (Index ic : range(input_channels)) add(ic, oc * strides.front() + ic * strides.back());
      }
    }
    for (const Sum& sum : sums) cells[oc] |= factors.finish(sum, biases[oc], oc);
  }
  return {op.grid, std::move(cells)};
}

/// A matrix operand, with its steps along the output's axes and along the sum.
struct MatrixCells {
  MatrixCells(Ranges given, Index rank, Index own_axis, bool sums_last)
      : ranges(std::move(given)), strides(cell_strides(ranges.grid(), rank)) {
    along_sum = strides.end()[sums_last ? -1 : -2];
    const Index own = strides.end()[sums_last ? -2 : -1];
    strides.end()[-1] = strides.end()[-2] = 0;
    strides[own_axis] = own;
  }

  [[nodiscard]] Index first_for(const Shape& output) const {
    return std::inner_product(output.begin(), output.end(), strides.begin(), Index{0});
  }

  Ranges ranges;
  Shape strides;
  Index along_sum;
};

Ranges matrix_ranges(Transfer& op) {
  const Factors factors(op);
  const Index depth = factors.product.length;
  const Index rank = op.output().rank();
  const bool b_sums_last = factors.product.layout == WeightLayout::NWC;
  MatrixCells a(op.given[0], rank, rank - 2, true);
  MatrixCells b(op.given[1], rank, rank - 1, b_sums_last);
  const auto choose_grid = [&] {
    op.grid = op.output().shape();
    for (Index axis : range(rank)) {
      if (a.strides[axis] == 0 && b.strides[axis] == 0) op.grid[axis] = 1;
    }
  };
  choose_grid();
  if (op.grid.count() > op.most_cells * 16 / depth) {
    // To keep the time linear, the operand with fewer cells keeps only those along the sum.
    if (a.ranges.count() < b.ranges.count()) {
      a = {a.ranges.joined_to({depth}), rank, rank - 2, true};
    } else {
      const Shape kept = b_sums_last ? Shape{depth} : Shape{depth, 1};
      b = {b.ranges.joined_to(kept), rank, rank - 1, b_sums_last};
    }
    choose_grid();
  }

  const Index distinct_terms = a.along_sum == 0 && b.along_sum == 0 ? 1 : depth;
  const Shape kept = affordable(op.grid, op.most_cells);
  std::vector<Interval> cells(kept.count());
  for_each_position(op.grid, kept, [&](Index cell, Index kept_cell) {
    const Shape index = op.grid.index_of(cell);
    const Index first_a = a.first_for(index);
    const Index first_b = b.first_for(index);
    Sum sum;
    for (Index c : range(distinct_terms)) {
      sum.add(
          factors.term(a.ranges[first_a + c * a.along_sum], b.ranges[first_b + c * b.along_sum]),
          static_cast<double>(distinct_terms == 1 ? depth : 1));
    }
    cells[kept_cell] |= factors.finish(sum, {0, 0}, cell);
  });
  return {kept, std::move(cells)};
}

}  // namespace

Outcome product_ranges(Transfer& op) {
  return op.definition.is(Operation::matrix_product) ? matrix_ranges(op) : convolution_ranges(op);
}

}  // namespace tosaref
