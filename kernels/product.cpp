// The convolutions and the matrix products, with a RESCALE and a CLAMP that follow them.

#include <algorithm>
#include <optional>

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "kernels/product_job.h"
#include "kernels/scales.h"
#include "quant/element.h"

namespace tosaref::kernels {
namespace {

using simd::ProductJob;

class ProductKernel final : public Kernel {
 public:
  ProductKernel(const RegionView& view, const Node& node)
      : product_(std::get<Product>(view.view_of(node))),
        job_(product_job(view, node, product_)),
        inputs_(node.inputs),
        output_(node.outputs.front()),
        matrices_(matrices_of(product_)) {}

  [[nodiscard]] bool is_possible() const { return is_within_reach(job_, product_); }

  /// Takes over a node that reads the output so far, if it can.
  bool append(const RegionView& view, const Node& node) {
    if (node.inputs.front() != output_) return false;
    output_ = node.outputs.front();
    if (node.op == Op::RESCALE) return append_rescale(view, node);
    return node.op == Op::CLAMP ? append_clamp(node) : only_renames(node.op);
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    const auto operand = [&](int position) {
      return position == Product::absent ? nullptr : addresses[inputs_[position]];
    };

    ProductJob job = job_;
    job.input = operand(0);
    job.weights = operand(product_.weight);
    job.input_scales = operand(product_.input_scale);
    job.weight_scales = operand(product_.weight_scale);
    job.epilogue.bias = operand(product_.bias);
    job.output = addresses[output_];
    return product_.is_depthwise() ? run_depthwise(job, machine) : run_dense(job, machine);
  }

 private:
  bool append_rescale(const RegionView& view, const Node& node) {
    simd::Epilogue& epilogue = job_.epilogue;
    const auto rescale = std::get<Rescale>(view.view_of(node));
    if (epilogue.clamps || rescale.rounding == Rounding::INEXACT_ROUND ||
        (rescale.channels.size() > 1 && view.input(node, 0).shape.back() != job_.columns)) {
      return false;
    }
    scales_ = Scales(rescale, view.input(node, 0).dtype, job_.columns);
    epilogue.output_type = view.output(node).dtype;
    epilogue.multipliers = scales_.multipliers.data();
    epilogue.shifts = scales_.shifts.data();
    epilogue.double_round = rescale.rounding == Rounding::DOUBLE_ROUND;
    epilogue.output_zp = scales_.output_zp;
    epilogue.clamps = true;
    epilogue.low = scales_.low;
    epilogue.high = scales_.high;
    return true;
  }

  bool append_clamp(const Node& node) {
    if (std::exchange(has_clamp_, true)) return false;
    simd::Epilogue& epilogue = job_.epilogue;
    epilogue.clamps = true;
    epilogue.ignores_nan = node.attributes().nan_mode == NanMode::IGNORE;
    epilogue.low = number_at(node.attributes().min_val.data(), epilogue.output_type, 0);
    epilogue.high = number_at(node.attributes().max_val.data(), epilogue.output_type, 0);
    return true;
  }

  [[nodiscard]] Index rows() const {
    return job_.batches * job_.axes[0].output * job_.axes[1].output * job_.axes[2].output;
  }

  bool run_depthwise(const ProductJob& job, Machine& machine) const {
    const Index lines = job.batches * job.axes[1].output;
    const Index parts =
        std::min(machine.parts_for(rows() * job.columns * product_.length / 6), lines);
    return machine.run(
        parts, machine.routines.depthwise_scratch(job), [&](Index part, std::byte* scratch) {
          return machine.routines.depthwise(job, share_of(lines, 1, part, parts), scratch);
        });
  }

  bool run_dense(const ProductJob& job, Machine& machine) const {
    const simd::Routines& routines = machine.routines;
    const Index parts =
        machine.parts_for(matrices_ * (rows() + 16) * job.columns * (product_.length + 32) / 32);
    // A split by rows packs the weights again in every part, and one by columns the inputs. So the
    // longer side is split.
    const bool cuts_columns =
        matrices_ == 1 && job.columns > rows() && job.columns >= parts * routines.tile_columns;
    const Index input_count = rows() * job.channels;
    const Index weight_count = job.channels * job.columns;
    const Index output_bytes = rows() * job.columns * element_size(job.epilogue.output_type);

    return machine.run(parts, routines.product_scratch(job), [&](Index part, std::byte* scratch) {
      if (cuts_columns) {
        return routines.product(job, range(rows()),
                                share_of(job.columns, routines.tile_columns, part, parts), scratch);
      }
      const Range share = share_of(matrices_ * rows(), routines.tile_rows, part, parts);
      for (Index n : range(share.first / rows(), divide_up(share.last, rows()))) {
        ProductJob one = job;
        const Batches& batches = product_.batches;
        const Index input_offset = batches.matrix_of(batches.input, n) * input_count;
        const Index weight_offset = batches.matrix_of(batches.weight, n) * weight_count;
        one.input += input_offset * job.input_type.size;
        one.weights += weight_offset * job.weight_type.size;
        if (job.input_scales != nullptr) {
          one.input_scales += input_offset / block_size;
          one.weight_scales += weight_offset / block_size;
        }
        one.output += n * output_bytes;
        const Range own{std::max<Index>(share.first - n * rows(), 0),
                        std::min(share.last - n * rows(), rows())};
        if (!routines.product(one, own, range(job.columns), scratch)) return false;
      }
      return true;
    });
  }

  Product product_;
  ProductJob job_;
  Scales scales_;
  std::vector<ValueId> inputs_;
  ValueId output_;
  Index matrices_;  ///< each is a job of its own
  bool has_clamp_ = false;
};

}  // namespace

std::unique_ptr<const Kernel> make_product(const RegionView& view, Nodes nodes) {
  auto product = std::make_unique<ProductKernel>(view, view.region.nodes[nodes.front()]);
  const auto append = [&](NodeId id) { return product->append(view, view.region.nodes[id]); };
  if (!product->is_possible() || !std::all_of(nodes.begin() + 1, nodes.end(), append))
    return nullptr;
  return product;
}

}  // namespace tosaref::kernels
