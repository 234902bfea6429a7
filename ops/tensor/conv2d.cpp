// CONV2D: an NHWC image convolved with OHWI weights, plus a bias. Padding is skipped.

#include "ops/common/view.h"
#include "ops/tensor/convolution.h"

namespace tosaref::ops::CONV2D {
namespace {

Shapes check(Check& op) {
  const auto [N, IH, IW, C] = op.input("input").dims<4>();
  const auto [OC, KH, KW, IC] = op.input("weight").dims<4>();
  const auto [y, x] = window_of(op).along<2>();
  check_convolution_operands(op, IC, OC);
  return {{N, window_output_size(op, y, IH), window_output_size(op, x, IW), OC}};
}

constexpr auto loops = []<class In, class Weight, class Out, class Acc>(Call& op) {
  const ConvolutionArithmetic<In, Weight, Out, Acc> arithmetic(op);
  const auto input = view<In, 4>(op.input("input"));
  const auto weight = view<Weight, 4>(op.input("weight"));
  auto output = view<Out, 4>(op.output());
  const auto [N, IH, IW, IC] = op.input("input").dims<4>();
  const auto [along_y, along_x] = window_of(op).along<2>();

  for (Index n : range(N))
    for (Index oy : range(output.dimension(1)))
      for (Index ox : range(output.dimension(2)))
        for (Index oc : range(output.dimension(3))) {
          op.locate(n, oy, ox, oc);
          Acc sum{};
          for (Index ky : range(along_y.kernel))
            for (Index kx : range(along_x.kernel)) {
              const Index y = along_y.input_at(oy, ky);
              const Index x = along_x.input_at(ox, kx);
              if (!is_inside(y, IH) || !is_inside(x, IW)) continue;
              for (Index ic : range(IC)) {
                sum = arithmetic.accumulate(sum, input(n, y, x, ic), weight(oc, ky, kx, ic));
              }
            }
          output(n, oy, ox, oc) = arithmetic.add_bias(sum, oc);
        }
};

}  // namespace

Operator define() {
  return {
      .family = Family::product,
      .operation = Operation::convolution,
      .weight_layout = WeightLayout::OHWI,
      .inputs = convolution_inputs(4),
      .attributes = {{"pad", 4}, {"stride", 2}, {"dilation", 2}, "acc_type", "local_bound"},
      .outputs = {{"output", "out_t", rank(4)}},
      .columns = {"in_t", "weight_t", "out_t", "acc_t"},
      .rows =
          Rows{
              row<Int8, Int8, Int32, Int32>(loops, pro_int),
              row<Int8, Int4, Int32, Int32>(loops, ext_int4),
              row<Int16, Int8, Int48, Int48>(loops, ext_int16),
              row<Fp8E4M3, Fp8E4M3, Fp16, Fp16>(loops, ext_fp8e4m3),
              row<Fp8E5M2, Fp8E5M2, Fp16, Fp16>(loops, ext_fp8e5m2),
              row<Fp16, Fp16, Fp16, Fp16>(loops, pro_fp),
              row<Fp16, Fp16, Fp16, Fp32>(loops, pro_fp),
              row<Bf16, Bf16, Bf16, Fp32>(loops, ext_bf16),
              row<Fp32, Fp32, Fp32, Fp32>(loops, pro_fp),
          } +
          mixed_convolution_rows(loops),
      .rules = {zero_point_only_for_int8, channels_match, bias_length, stride_positive,
                dilation_positive, pad_not_negative, stride_divides, kernel_within_level,
                stride_within_level, pad_within_level, no_overflow},
      .check = check,
      .accuracy = product_accuracy,
      .bounds = convolution_bounds,
  };
}

}  // namespace tosaref::ops::CONV2D
