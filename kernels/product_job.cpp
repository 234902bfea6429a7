#include "kernels/product_job.h"

#include <algorithm>

#include "quant/convert.h"

namespace tosaref::kernels {
namespace {

using simd::ProductJob;

/// Longer sums would make a packed panel outgrow every cache.
constexpr Index most_depth = Index{1} << 17;
constexpr Index most_depthwise_scratch = Index{16} << 20;

bool is_matmul(Op op) {
  return op == Op::MATMUL || op == Op::MATMUL_T || op == Op::MATMUL_T_BLOCK_SCALED;
}

/// What each byte stands for, in a float type of one byte. Null for any other type.
const float* values_of_bytes(DType dtype) {
  return with_element_type(dtype, []<class T>() -> const float* {
    if constexpr (is_float<T> && sizeof(T) == 1) {
      static const auto table = [] {
        std::array<float, 256> values{};
        for (int bits = 0; bits < 256; ++bits)
          values[bits] = value_of(std::bit_cast<T>(static_cast<std::uint8_t>(bits)));
        return values;
      }();
      return table.data();
    }
    return nullptr;
  });
}

simd::OperandType operand_type(DType dtype) {
  return {dtype, element_size(dtype), values_of_bytes(value_type(dtype))};
}

ProductJob matmul_job(const RegionView& view, const Node& node) {
  const Shape& a = view.input(node, 0).shape;
  ProductJob job{.accumulator = view.output(node).dtype,
                 .is_matmul = true,
                 .has_columns_last = node.op == Op::MATMUL,
                 .channels = a[2],
                 .columns = view.output(node).shape[2]};
  const Index rows = a[0] * a[1] / matrices_of(view, node);
  job.axes[2] = {.input = rows, .output = rows};
  return job;
}

ProductJob convolution_job(const RegionView& view, const Node& node, const Shape& weight) {
  Attributes attributes = node.attributes();
  if (node.op == Op::CONV2D_BLOCK_SCALED) {
    attributes = {.stride = view.entries(node, 6),
                  .pad = view.entries(node, 5),
                  .dilation = view.entries(node, 7),
                  .acc_type = DType::Fp32};
  }
  const Shape& input = view.input(node, 0).shape;
  const Shape& output = view.output(node).shape;
  ProductJob job{.accumulator = attributes.acc_type,
                 .batches = input.front(),
                 .channels = input.back(),
                 .columns = output.back()};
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

}  // namespace

ProductOperands::ProductOperands(Op op) {
  if (op == Op::MATMUL_T_BLOCK_SCALED || op == Op::CONV2D_BLOCK_SCALED) {
    input_scales = 1;
    weights = 2;
    weight_scales = 3;
    bias = is_matmul(op) ? -1 : 4;
  } else {
    bias = is_matmul(op) ? -1 : 2;
    zero_points = is_matmul(op) ? 2 : 3;
  }
}

ProductJob product_job(const RegionView& view, const Node& node) {
  const ProductOperands at(node.op);
  const TensorType& weights = view.input(node, at.weights);
  ProductJob job =
      is_matmul(node.op) ? matmul_job(view, node) : convolution_job(view, node, weights.shape);
  job.input_type = operand_type(view.input(node, 0).dtype);
  job.weight_type = operand_type(weights.dtype);
  if (at.input_scales >= 0) job.scale_type = operand_type(DType::Fp8UE8M0);
  if (job.input_type.dtype == DType::Int8) job.input_zp = view.scalar(node, at.zero_points);
  if (weights.dtype == DType::Int8) job.weight_zp = view.scalar(node, at.zero_points + 1);
  job.is_mixed = is_floating_point(weights.dtype) &&
                 (weights.dtype != job.input_type.dtype || bit_width(weights.dtype) <= 8 ||
                  job.accumulator == DType::Bf16);
  job.epilogue.sum_type = job.epilogue.output_type = view.output(node).dtype;
  job.epilogue.has_one_bias = at.bias >= 0 && view.input(node, at.bias).shape.count() == 1;
  return job;
}

Index matrices_of(const RegionView& view, const Node& node) {
  return is_matmul(node.op) ? view.input(node, ProductOperands(node.op).weights).shape.front() : 1;
}

Index depth_of(const ProductJob& job, Op op) {
  return job.axes[0].kernel * job.axes[1].kernel * job.axes[2].kernel *
         (op == Op::DEPTHWISE_CONV2D ? 1 : job.channels);
}

bool is_within_reach(const ProductJob& job, Op op) {
  const Index depth = depth_of(job, op);
  if (depth > most_depth) return false;
  if (op == Op::DEPTHWISE_CONV2D) {
    if (job.is_mixed && job.accumulator != DType::Fp16) return false;
    // Its lines are as wide as the padded input, and a little wider.
    const simd::Axis& x = job.axes[2];
    const Index line_pixels = (x.output + 8) * x.stride + x.kernel * x.dilation;
    if (line_pixels > most_depthwise_scratch / (8 * simd::most_lanes) / job.axes[1].kernel)
      return false;
  }
  const auto reach = [](Index zero_point) { return std::max(127 - zero_point, zero_point + 128); };
  switch (job.input_type.dtype) {
    case DType::Int8: return depth * reach(job.input_zp) * reach(job.weight_zp) <= INT32_MAX;
    case DType::Int16: return depth <= (op == Op::DEPTHWISE_CONV2D ? 256 : most_depth - 1);
    default: return true;
  }
}

}  // namespace tosaref::kernels
