#pragma once

// What the four convolutions share besides their geometry: operands, arithmetic and rules.

#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "ops/tensor/window.h"
#include "quant/arithmetic.h"

namespace tosaref {

inline constexpr Rule channels_match{Verdict::error, "channels_match",
                                     "the input and the weight have as many input channels"};
inline constexpr Rule bias_length{Verdict::error, "bias_length",
                                  "one bias for each output channel, or one for all"};

inline std::vector<Argument> convolution_inputs(Index tensor_rank) {
  return {{"input", "in_t", rank(tensor_rank)},
          {"weight", "weight_t", rank(tensor_rank)},
          {"bias", "out_t", rank(1)},
          constant_scalar("input_zp", "in_t"),
          constant_scalar("weight_zp", "weight_t")};
}

/// The rules on everything but the spatial axes.
inline void check_convolution_operands(Check& op, Index weight_input_channels,
                                       Index output_channels) {
  check_zero_point(op, "input_zp");
  check_zero_point(op, "weight_zp");
  if (op.input("input").shape().back() != weight_input_channels) {
    op.fail(channels_match, "input {} and weight {}", op.input("input").shape(),
            op.input("weight").shape());
  }
  if (const Index length = op.input("bias").count(); length != output_channels && length != 1) {
    op.fail(bias_length, "{} biases for {} output channels", length, output_channels);
  }
}

Accuracy convolution_accuracy(const Arguments& op);
void convolution_bounds(Call& op, const PreciseRun& precise);

/// The steps of one output element. A float is rounded at each: the product, the sum, the sum in
/// the output's type, and the sum with the bias.
template <class In, class Weight, class Out, class Acc>
class ConvolutionArithmetic {
 public:
  explicit ConvolutionArithmetic(const Call& op)
      : input_zp_(op.input("input_zp").scalar<In>()),
        weight_zp_(op.input("weight_zp").scalar<Weight>()),
        bias_(view<Out, 1>(op.input("bias"))) {}

  [[nodiscard]] Acc accumulate(Acc sum, In input, Weight weight) const {
    const Acc value = without_zero_point<Acc>(input, input_zp_);
    return checked_add(sum, wrapping_mul(value, without_zero_point<Acc>(weight, weight_zp_)));
  }

  [[nodiscard]] Out add_bias(Acc sum, Index channel) const {
    const Out narrowed = from_accumulator<Out>(sum);
    return checked_add(narrowed, bias_(bias_.dimension(0) == 1 ? 0 : channel));
  }

 private:
  In input_zp_;
  Weight weight_zp_;
  View<Out, 1> bias_;
};

}  // namespace tosaref
