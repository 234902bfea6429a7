// TRANSPOSE_CONV2D: each pixel of an NHWC image spreads its OHWI kernel over the output, `stride`
// apart, and a bias is added.
//
// The loops turn that around, and gather what reaches each output. Negative out_pad crops the
// result.

#include "ops/common/view.h"
#include "ops/tensor/convolution.h"

namespace tosaref::ops::TRANSPOSE_CONV2D {
namespace {

constexpr Rule crop_within_kernel{"crop_within_kernel",
                                  ERROR_IF{"out_pad <= -KH, or likewise for KW"},
                                  "out_pad above minus the kernel's size"};

Index output_size(Check& op, const WindowAxis& axis, Index input_size) {
  check_window_level(op, axis);
  if (axis.stride < 1) op.fail(stride_positive, "stride {} in {}", axis.stride, axis.name);
  if (std::min(axis.pad_before, axis.pad_after) <= -axis.kernel) {
    op.fail(crop_within_kernel, "out_pad {} and {} with kernel size {} in {}", axis.pad_before,
            axis.pad_after, axis.kernel, axis.name);
  }
  return (input_size - 1) * axis.stride + axis.pad_before + axis.pad_after + axis.kernel;
}

Shapes check(Check& op) {
  const auto [N, IH, IW, C] = op.input("input").dims<4>();
  const auto [OC, KH, KW, IC] = op.input("weight").dims<4>();
  const auto [y, x] = window_of(op).along<2>();
  check_convolution_operands(op, IC, OC);
  return {{N, output_size(op, y, IH), output_size(op, x, IW), OC}};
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
              const Index y = along_y.spread_from(oy, ky);
              const Index x = along_x.spread_from(ox, kx);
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
      .operation = Operation::transposed_convolution,
      .weight_layout = WeightLayout::OHWI,
      .inputs = convolution_inputs(4),
      .attributes = {{"out_pad", 4}, {"stride", 2}, "acc_type", "local_bound"},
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
                crop_within_kernel, kernel_within_level, stride_within_level, pad_within_level,
                no_overflow},
      .check = check,
      .accuracy = product_accuracy,
      .bounds = convolution_bounds,
  };
}

}  // namespace tosaref::ops::TRANSPOSE_CONV2D
