#include "kernels/product_job.h"

#include <algorithm>

#include "quant/convert.h"

namespace tosaref::kernels {
namespace {

using simd::ProductJob;

/// Longer sums would make a packed panel outgrow every cache.
constexpr Index most_depth = Index{1} << 17;
constexpr Index most_depthwise_scratch = Index{16} << 20;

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

ProductJob matmul_job(const RegionView& view, const Node& node, const Product& product) {
  const Shape& a = view.input(node, 0).shape;
  ProductJob job{.accumulator = product.accumulator,
                 .is_matmul = true,
                 .has_columns_last = product.layout == WeightLayout::NCW,
                 .channels = a.back(),
                 .columns = view.output(node).shape.back()};
  const Index rows = view.output(node).shape.count() / job.columns / matrices_of(product);
  job.axes[2] = {.input = rows, .output = rows};
  return job;
}

ProductJob convolution_job(const RegionView& view, const Node& node, const Product& product) {
  const Shape& input = view.input(node, 0).shape;
  const Shape& output = view.output(node).shape;
  ProductJob job{.accumulator = product.accumulator,
                 .batches = input.front(),
                 .channels = input.back(),
                 .columns = output.back()};
  const Index spatial_axes = std::ssize(product.window.axes);
  for (Index i : range(spatial_axes)) {
    const WindowAxis& along = product.window.axes[i];
    simd::Axis& axis = job.axes[3 - spatial_axes + i];
    axis = {input[i + 1], output[i + 1], along.kernel};
    axis.pad = along.pad_before;
    if (product.operation == Operation::transposed_convolution) {
      axis.dilation = -1;
      axis.divisor = along.stride;
    } else {
      axis.stride = along.stride;
      axis.dilation = along.dilation;
    }
  }
  return job;
}

}  // namespace

ProductJob product_job(const RegionView& view, const Node& node, const Product& product) {
  const TensorType& weights = view.input(node, product.weight);
  ProductJob job = product.is_matrix_product() ? matmul_job(view, node, product)
                                               : convolution_job(view, node, product);
  job.input_type = operand_type(view.input(node, 0).dtype);
  job.weight_type = operand_type(weights.dtype);
  if (product.input_scale != Product::absent) job.scale_type = operand_type(DType::Fp8UE8M0);
  if (job.input_type.dtype == DType::Int8)
    job.input_zp = view.scalar(node, product.input_zero_point);
  if (weights.dtype == DType::Int8) job.weight_zp = view.scalar(node, product.weight_zero_point);
  job.is_mixed = is_floating_point(weights.dtype) &&
                 (weights.dtype != job.input_type.dtype || bit_width(weights.dtype) <= 8 ||
                  job.accumulator == DType::Bf16);
  job.epilogue.sum_type = job.epilogue.output_type = view.output(node).dtype;
  job.epilogue.has_one_bias =
      product.bias != Product::absent && view.input(node, product.bias).shape.count() == 1;
  return job;
}

Index matrices_of(const Product& product) {
  return product.batches.weight.count() == 1 ? 1 : product.batches.output.count();
}

bool is_within_reach(const ProductJob& job, const Product& product) {
  const Index depth = product.length;
  if (depth > most_depth) return false;
  if (product.is_depthwise()) {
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
    case DType::Int16: return depth <= (product.is_depthwise() ? 256 : most_depth - 1);
    default: return true;
  }
}

}  // namespace tosaref::kernels
