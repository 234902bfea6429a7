#include "ops/tensor/convolution.h"

#include <algorithm>
#include <cmath>

#include "ops/common/accuracy.h"
#include "ops/decode.h"
#include "quant/ordering.h"

namespace tosaref {
namespace {

/// The output channel that an element of the weight contributes to.
Index channel_of(const Arguments& op, Index offset) {
  const Index channels = op.output().shape().back();
  if (op.definition.weight_layout == WeightLayout::HWIM) return offset % channels;
  return offset / (op.find_input(Role::weight)->count() / channels);
}

/// A device may multiply the weights by the padding's zeros. Where such a weight is not finite,
/// that gives NaN, and so does the bound.
void allow_products_with_padding(const Call& op, const Magnitudes& magnitudes, Loops loops) {
  const Product product = product_of(op);
  const std::span<double> weights = magnitudes.of(product.weight);
  if (product.weight_scale != Product::absent) {
    for (Index i : range(std::ssize(weights)))
      weights[i] *= magnitudes.of(product.weight_scale)[i / block_size];
  }
  if (std::ranges::all_of(weights, [](double each) { return std::isfinite(each); })) return;

  // Convolving ones counts, for each output, the weights of that kind that meet the input.
  std::vector<double> in_channel(op.output().shape().back());
  for (Index i : range(std::ssize(weights))) {
    weights[i] = std::isfinite(weights[i]) ? 0 : 1;
    in_channel[channel_of(op, i)] += weights[i];
  }
  for (const int factor : {0, product.input_scale, product.weight_scale}) {
    if (factor != Product::absent) std::ranges::fill(magnitudes.of(factor), 1);
  }
  std::ranges::fill(magnitudes.of(product.bias), 0);

  auto* output = op.output().elements<double>();
  const std::vector<double> bounds(output, output + op.output().count());
  magnitudes.run(op, loops);
  for (Index i : range(std::ssize(bounds))) {
    output[i] = output[i] < in_channel[i % in_channel.size()] ? quiet_nan<double>() : bounds[i];
  }
}

}  // namespace

void convolution_bounds(Call& op, const PreciseRun& precise) {
  const Magnitudes magnitudes(op, product_of(op).bias + 1);
  if (op.definition.has_attribute("local_bound") && !op.attributes.local_bound)
    magnitudes.level_out(1);
  magnitudes.run(op, precise.loops);
  allow_products_with_padding(op, magnitudes, precise.loops);
}

}  // namespace tosaref
