// The four convolutions and MATMUL, with a RESCALE and a CLAMP that follow them.

#include <algorithm>
#include <optional>

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "kernels/scales.h"
#include "quant/element.h"

namespace tosaref::kernels {
namespace {

using simd::ProductJob;

/// Longer sums would make a packed panel outgrow every cache.
constexpr Index most_depth = Index{1} << 17;
constexpr Index most_depthwise_scratch = Index{16} << 20;

Index depth_of(const ProductJob& job, Op op) {
  return job.axes[0].kernel * job.axes[1].kernel * job.axes[2].kernel *
         (op == Op::DEPTHWISE_CONV2D ? 1 : job.channels);
}

ProductJob matmul_job(const RegionView& view, const Node& node) {
  const Shape& a = view.input(node, 0).shape;
  ProductJob job{.sums_in_fp16 = view.output(node).dtype == DType::Fp16,
                 .is_matmul = true,
                 .channels = a[2],
                 .columns = view.output(node).shape[2],
                 .input_zp = view.scalar(node, 2),
                 .weight_zp = view.scalar(node, 3)};
  job.axes[2] = {.input = a[1], .output = a[1]};
  return job;
}

ProductJob convolution_job(const RegionView& view, const Node& node) {
  const Attributes& attributes = node.attributes();
  const Shape& input = view.input(node, 0).shape;
  const Shape& weight = view.input(node, 1).shape;
  const Shape& output = view.output(node).shape;
  ProductJob job{.sums_in_fp16 = attributes.acc_type == DType::Fp16,
                 .batches = input.front(),
                 .channels = input.back(),
                 .columns = output.back(),
                 .input_zp = view.scalar(node, 3),
                 .weight_zp = view.scalar(node, 4)};
  const Index spatial_axes = input.rank() - 2;
  for (Index i : range(spatial_axes)) {
    simd::Axis& axis = job.axes[3 - spatial_axes + i];
    axis = {input[i + 1], output[i + 1], weight[node.op == Op::DEPTHWISE_CONV2D ? i : i + 1]};
    if (node.op == Op::TRANSPOSE_CONV2D) {
      axis.pad = attributes.out_pad[2 * i];
      axis.dilation = -1;
      axis.divisor = attributes.stride[i];
    } else {
      axis.stride = attributes.stride[i];
      axis.pad = attributes.pad[2 * i];
      axis.dilation = attributes.dilation[i];
    }
  }
  return job;
}

/// Whether the job fits the scratch memory, and no partial sum can overflow whatever the data.
bool is_within_reach(const ProductJob& job, Op op) {
  const Index depth = depth_of(job, op);
  if (depth > most_depth) return false;
  if (op == Op::DEPTHWISE_CONV2D) {
    // Its lines are as wide as the padded input, and a little wider.
    const simd::Axis& x = job.axes[2];
    const Index line_pixels = (x.output + 8) * x.stride + x.kernel * x.dilation;
    if (line_pixels > most_depthwise_scratch / (8 * simd::most_lanes) / job.axes[1].kernel)
      return false;
  }
  const auto reach = [](Index zero_point) { return std::max(127 - zero_point, zero_point + 128); };
  switch (job.input_type) {
    case DType::Int8: return depth * reach(job.input_zp) * reach(job.weight_zp) <= INT32_MAX;
    case DType::Int16: return depth <= (op == Op::DEPTHWISE_CONV2D ? 256 : most_depth - 1);
    default: return true;
  }
}

class Product final : public Kernel {
 public:
  Product(const RegionView& view, const Node& node)
      : op_(node.op),
        job_(op_ == Op::MATMUL ? matmul_job(view, node) : convolution_job(view, node)),
        inputs_(node.inputs),
        output_(node.outputs.front()),
        matrices_(op_ == Op::MATMUL ? view.output(node).shape.front() : 1) {
    job_.input_type = view.input(node, 0).dtype;
    job_.epilogue.sum_type = job_.epilogue.output_type = view.output(node).dtype;
    job_.epilogue.has_one_bias = op_ != Op::MATMUL && view.input(node, 2).shape.count() == 1;
  }

  [[nodiscard]] bool is_possible() const { return is_within_reach(job_, op_); }

  /// Takes over a node that reads the output so far, if it can.
  bool append(const RegionView& view, const Node& node) {
    if (node.inputs.front() != output_) return false;
    output_ = node.outputs.front();
    if (node.op == Op::RESCALE) return append_rescale(view, node);
    return node.op == Op::CLAMP ? append_clamp(node) : only_renames(node.op);
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    ProductJob job = job_;
    job.input = addresses[inputs_[0]];
    job.weights = addresses[inputs_[1]];
    job.output = addresses[output_];
    if (op_ != Op::MATMUL) job.epilogue.bias = addresses[inputs_[2]];
    return op_ == Op::DEPTHWISE_CONV2D ? run_depthwise(job, machine) : run_dense(job, machine);
  }

 private:
  bool append_rescale(const RegionView& view, const Node& node) {
    simd::Epilogue& epilogue = job_.epilogue;
    const Attributes& mode = node.attributes();
    if (epilogue.clamps || mode.rounding_mode == Rounding::inexact ||
        (mode.per_channel && view.input(node, 0).shape.back() != job_.columns)) {
      return false;
    }
    scales_ = Scales(view, node, job_.columns);
    epilogue.output_type = view.output(node).dtype;
    epilogue.multipliers = scales_.multipliers.data();
    epilogue.shifts = scales_.shifts.data();
    epilogue.rounds_twice = mode.rounding_mode == Rounding::twice;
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
    epilogue.ignores_nan = node.attributes().nan_mode == NanMode::ignore;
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
        std::min(machine.parts_for(rows() * job.columns * depth_of(job, op_) / 6), lines);
    return machine.run(
        parts, machine.routines.depthwise_scratch(job), [&](Index part, std::byte* scratch) {
          return machine.routines.depthwise(job, share_of(lines, 1, part, parts), scratch);
        });
  }

  bool run_dense(const ProductJob& job, Machine& machine) const {
    const simd::Routines& routines = machine.routines;
    const Index parts =
        machine.parts_for(matrices_ * (rows() + 16) * job.columns * (depth_of(job, op_) + 32) / 32);
    // Parts that split the rows each pack all the weights, and the reverse. The longer side is cut.
    const bool cuts_columns =
        matrices_ == 1 && job.columns > rows() && job.columns >= parts * routines.tile_columns;
    const Index input_bytes = rows() * job.channels * element_size(job.input_type);
    const Index weight_bytes = job.channels * job.columns * element_size(job.input_type);
    const Index output_bytes = rows() * job.columns * element_size(job.epilogue.output_type);

    return machine.run(parts, routines.product_scratch(job), [&](Index part, std::byte* scratch) {
      if (cuts_columns) {
        return routines.product(job, range(rows()),
                                share_of(job.columns, routines.tile_columns, part, parts), scratch);
      }
      const Range share = share_of(matrices_ * rows(), routines.tile_rows, part, parts);
      for (Index n : range(share.first / rows(), divide_up(share.last, rows()))) {
        ProductJob one = job;
        one.input += n * input_bytes;
        one.weights += n * weight_bytes;
        one.output += n * output_bytes;
        const Range own{std::max<Index>(share.first - n * rows(), 0),
                        std::min(share.last - n * rows(), rows())};
        if (!routines.product(one, own, range(job.columns), scratch)) return false;
      }
      return true;
    });
  }

  Op op_;
  ProductJob job_;
  Scales scales_;
  std::vector<ValueId> inputs_;
  ValueId output_;
  Index matrices_;  ///< each batch of a MATMUL is a job of its own
  bool has_clamp_ = false;
};

}  // namespace

std::unique_ptr<const Kernel> make_product(const RegionView& view, Nodes nodes) {
  auto product = std::make_unique<Product>(view, view.region.nodes[nodes.front()]);
  const auto append = [&](NodeId id) { return product->append(view, view.region.nodes[id]); };
  if (!product->is_possible() || !std::all_of(nodes.begin() + 1, nodes.end(), append))
    return nullptr;
  return product;
}

}  // namespace tosaref::kernels
