#pragma once

#include "core/random.h"
#include "tests/support/testing.h"

namespace tosaref::testing {

/// Builds the graphs of these tests in few words.
class Layers : public RegionBuilder {
 public:
  using RegionBuilder::RegionBuilder;

  ValueId one(DType dtype, double value) { return constant(scalar(dtype, value)); }

  /// With the type and the shape of `a`.
  ValueId binary(Op op, ValueId a, ValueId b) {
    std::vector operands{a, b};
    if (op == Op::MUL) operands.push_back(one(DType::Int8, 0));
    return add(op, operands, type(a));
  }
  ValueId with(Op op, ValueId a, double b) {
    return binary(op, a, constant(tensor_of({type(a).dtype, Shape(type(a).shape.rank(), 1)}, {b})));
  }

  ValueId cast(ValueId a, DType dtype) { return add(Op::CAST, {a}, {dtype, type(a).shape}); }

  ValueId clamp(ValueId a, double least, double most) {
    const auto bytes = [&](double value) {
      const Tensor element = scalar(type(a).dtype, value);
      return Bytes(element.data.bytes().begin(), element.data.bytes().end());
    };
    return add(Op::CLAMP, {a}, type(a),
               {.min_val = bytes(least), .max_val = bytes(most), .nan_mode = NanMode::PROPAGATE});
  }

  /// By multiplier / 2^shift.
  ValueId rescale(ValueId a, DType dtype, double multiplier, double shift, double output_zp = 0) {
    return add(Op::RESCALE,
               {a, one(DType::Int32, multiplier), one(DType::Int8, shift), one(type(a).dtype, 0),
                one(dtype, output_zp)},
               {dtype, type(a).shape}, {.scale32 = true, .rounding_mode = Rounding::SINGLE_ROUND});
  }

  ValueId convolve(ValueId image, const Tensor& weights, const Tensor& bias, Index pad = 0,
                   double input_zp = 0) {
    const auto [dtype, size] = type(image);
    const Shape& kernel = weights.type.shape;
    return add(
        Op::CONV2D,
        {image, constant(weights), constant(bias), one(dtype, input_zp),
         one(weights.type.dtype, 0)},
        {bias.type.dtype,
         {1, size[1] + 2 * pad - kernel[1] + 1, size[2] + 2 * pad - kernel[2] + 1, kernel[0]}},
        {.stride = {1, 1},
         .pad = {pad, pad, pad, pad},
         .dilation = {1, 1},
         .acc_type = bias.type.dtype});
  }

  /// The graph that gives the value.
  Graph giving(ValueId value, const std::vector<Region>& subgraphs = {}) {
    output(value);
    Graph graph = graph_of(*this);
    graph.regions.insert(graph.regions.end(), subgraphs.begin(), subgraphs.end());
    return graph;
  }
};

inline Tensor random_integers(const TensorType& type, Index least, Index most, Random& random) {
  const Tensor tensor = Tensor::allocate(type);
  fill_with(tensor, [&](Index /*offset*/) { return random.between(least, most); });
  return tensor;
}

}  // namespace tosaref::testing
