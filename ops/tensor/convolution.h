#pragma once

// What the four convolutions share besides their geometry: operands, arithmetic and rules.

#include "ops/common/accuracy.h"
#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "ops/tensor/window.h"
#include "quant/arithmetic.h"

namespace tosaref {

inline constexpr Rule channels_match{"channels_match",
                                     SIGNATURE{"the input and the weight agree on IC"},
                                     "the input and the weight have as many input channels"};
inline constexpr Rule bias_length{"bias_length", ERROR_IF{"BC != OC && BC != 1"},
                                  "one bias for each output channel, or one for all"};

inline std::vector<Argument> convolution_inputs(Index tensor_rank) {
  return {{"input", "in_t", rank(tensor_rank)},
          {"weight", "weight_t", rank(tensor_rank), Role::weight},
          {"bias", "out_t", rank(1), Role::bias},
          zero_point_argument("input_zp", unscaled("in_t"), Role::input_zero_point),
          zero_point_argument("weight_zp", unscaled("weight_t"), Role::weight_zero_point)};
}

template <class Out, class Acc, class GenericLoops>
Rows mixed_rows(GenericLoops loops, const TypeSet& inputs, const TypeSet& weights) {
  return every_row<AnyFloat, AnyFloat, Out, Acc>(
      loops, {inputs, weights, {dtype_of<Out>}, {dtype_of<Acc>}});
}

/// The draft's rows, in which the input and the weight are floats of two types.
template <class GenericLoops>
Rows mixed_convolution_rows(GenericLoops loops) {
  constexpr TypeSet bf16{DType::Bf16};
  constexpr TypeSet to_fp16 = narrowest_floats | TypeSet{DType::Fp16};
  constexpr TypeSet to_bf16 = narrowest_floats | bf16;
  constexpr TypeSet to_fp32 = to_fp16 | bf16 | TypeSet{DType::Fp32};
  const Rows current = mixed_rows<Fp16, Fp16>(loops, to_fp16, to_fp16) +
                       mixed_rows<Fp16, Fp32>(loops, to_fp16, to_fp16) +
                       mixed_rows<Bf16, Bf16>(loops, to_bf16, to_bf16) +
                       mixed_rows<Bf16, Fp32>(loops, to_bf16, to_bf16) +
                       mixed_rows<Fp32, Fp32>(loops, to_fp32, to_fp32);

  // An fp16 output from a bf16 sum, or from a bf16 operand.
  Rows removed = mixed_rows<Fp16, Bf16>(loops, to_fp16 | bf16, to_fp16 | bf16) +
                 mixed_rows<Fp16, Fp32>(loops, bf16, to_fp16 | bf16) +
                 mixed_rows<Fp16, Fp32>(loops, to_fp16, bf16);
  for (TypeRow& each : removed) each.versions = dropped_from_1_1;
  return current + removed;
}

inline void check_channels(Check& op, const Operand& weight, Index weight_input_channels,
                           Index output_channels) {
  const Shape& input = op.inputs.front().shape();
  if (input.back() != weight_input_channels)
    op.fail(channels_match, "input {} and weight {}", input, weight.shape());
  if (const Index length = op.input("bias").count(); length != output_channels && length != 1) {
    op.fail(bias_length, "{} biases for {} output channels", length, output_channels);
  }
}

/// The rules on everything but the spatial axes.
inline void check_convolution_operands(Check& op, Index weight_input_channels,
                                       Index output_channels) {
  check_zero_point(op, "input_zp");
  check_zero_point(op, "weight_zp");
  check_channels(op, op.input("weight"), weight_input_channels, output_channels);
}

void convolution_bounds(Call& op, const PreciseRun& precise);

/// The steps of one output element. A float is rounded at each: the product, the sum, the sum in
/// the output's type, and the sum with the bias.
template <class In, class Weight, class Out, class Acc>
class ConvolutionArithmetic {
 public:
  explicit ConvolutionArithmetic(const Call& op)
      : input_zp_(zero_point(op, "input_zp")),
        weight_zp_(zero_point(op, "weight_zp")),
        bias_(view<Out, 1>(op.input("bias"))) {}

  [[nodiscard]] Acc accumulate(Acc sum, In input, Weight weight) const {
    const Acc value = without_zero_point<Acc>(input, input_zp_);
    return apply_add_s(sum, apply_mul_s(value, without_zero_point<Acc>(weight, weight_zp_)));
  }

  [[nodiscard]] Out add_bias(Acc sum, Index channel) const {
    const Out narrowed = from_accumulator<Out>(sum);
    return apply_add_s(narrowed, bias_(bias_.dimension(0) == 1 ? 0 : channel));
  }

 private:
  Int8 input_zp_;
  Int8 weight_zp_;
  View<Out, 1> bias_;
};

}  // namespace tosaref
