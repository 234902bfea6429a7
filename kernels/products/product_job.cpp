#include "kernels/products/product_job.h"

#include <algorithm>

#include "kernels/operand_type.h"

namespace tosaref::kernels {
namespace {

using simd::ProductJob;

/// Longer sums would make a packed panel outgrow every cache.
constexpr Index most_depth = Index{1} << 17;
constexpr Index most_depthwise_scratch = Index{16} << 20;
constexpr Index many_matrices = 64;
constexpr Index least_products = 64;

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
    job.axes[3 - spatial_axes + i] = {input[i + 1], output[i + 1],    along.kernel,
                                      along.stride, along.pad_before, along.dilation};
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
  if (job.input_type.dtype == DType::Int8) job.input_zp = view.scalar(node, Role::input_zero_point);
  if (weights.dtype == DType::Int8) job.weight_zp = view.scalar(node, Role::weight_zero_point);
  const auto reach = [](Index zero_point) { return std::max(127 - zero_point, zero_point + 128); };
  job.most_sum = std::min(product.length, most_depth) * reach(job.input_zp) * reach(job.weight_zp);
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
    if (job.input_type.dtype == DType::Int8) return job.most_sum <= INT32_MAX;
  }
  // To set up a tile for each of many tiny matrices takes longer than the plain loops do.
  if (matrices_of(product) >= many_matrices && job.rows() * job.columns * depth < least_products)
    return false;
  return job.input_type.dtype != DType::Int16 ||
         depth <= (product.is_depthwise() ? 256 : most_depth - 1);
}

}  // namespace tosaref::kernels
