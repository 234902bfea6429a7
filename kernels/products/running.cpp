#include "kernels/products/running.h"

#include <algorithm>

namespace tosaref::kernels {
namespace {

/// Weights cost about as much to fetch as to multiply by 16 rows.
Index cycles_of(const simd::ProductJob& job) {
  return (job.rows() + 16) * job.columns * (job.depth() + 32) / 32;
}

}  // namespace

bool run_depthwise(const simd::ProductJob& job, Machine& machine) {
  const simd::ProductRoutines& routines = machine.products_for(job);
  const Index lines = job.batches * job.axes[1].output;
  const Index taps = job.axes[1].kernel * job.axes[2].kernel;
  const Index parts = std::min(machine.parts_for(job.rows() * job.columns * taps / 6), lines);
  return machine.run(parts, routines.depthwise_scratch(job), [&](Index part, std::byte* scratch) {
    return routines.depthwise(job, share_of(lines, 1, part, parts), scratch);
  });
}

bool run_dense(const simd::ProductJob& job, Machine& machine) {
  const simd::ProductRoutines& routines = machine.products_for(job);
  const Index parts = machine.parts_for(cycles_of(job));
  // A split by rows fetches the weights again in every part, and one by columns the inputs. So the
  // longer side is split.
  const bool cuts_columns =
      job.columns > job.rows() && job.columns >= parts * routines.tile_columns;
  return machine.run(parts, routines.dense_scratch(job), [&](Index part, std::byte* scratch) {
    Range rows = range(job.rows());
    Range columns = range(job.columns);
    if (cuts_columns) {
      columns = share_of(job.columns, routines.tile_columns, part, parts);
    } else {
      rows = share_of(job.rows(), routines.tile_rows, part, parts);
    }
    return rows.first == rows.last || routines.dense(job, rows, columns, scratch);
  });
}

bool run_matrices(const simd::ProductJob& job, const Batches& batches, Machine& machine) {
  const simd::ProductRoutines& routines = machine.products_for(job);
  const Index matrices = batches.output.count();
  const Index rows = job.rows();
  const Index parts = machine.parts_for(matrices * cycles_of(job));
  const Index output_bytes = rows * job.columns * element_size(job.epilogue.output_type);

  return machine.run(parts, routines.dense_scratch(job), [&](Index part, std::byte* scratch) {
    const Range share = share_of(matrices * rows, 1, part, parts);
    for (Index n : range(share.first / rows, divide_up(share.last, rows))) {
      simd::ProductJob one = job;
      const Index input_offset = batches.matrix_of(batches.input, n) * rows * job.channels;
      const Index weight_offset = batches.matrix_of(batches.weight, n) * job.channels * job.columns;
      one.input += input_offset * job.input_type.size;
      one.weights += weight_offset * job.weight_type.size;
      if (job.input_scales != nullptr) {
        one.input_scales += input_offset / block_size;
        one.weight_scales += weight_offset / block_size;
      }
      one.output += n * output_bytes;
      const Range own{std::max<Index>(share.first - n * rows, 0),
                      std::min(share.last - n * rows, rows)};
      if (!routines.dense(one, own, range(job.columns), scratch)) return false;
    }
    return true;
  });
}

}  // namespace tosaref::kernels
