// AVG_POOL2D: the mean of each window of an NHWC image. Padding is neither summed nor counted.

#include "ops/common/accuracy.h"
#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "ops/tensor/window.h"
#include "quant/arithmetic.h"
#include "quant/scale.h"

namespace tosaref::ops::AVG_POOL2D {
namespace {

Shapes check(Check& op) {
  check_zero_point(op, "input_zp");
  check_zero_point(op, "output_zp");
  return pooled_shape(op);
}

template <class T, class Acc>
T window_mean(Acc sum, Index count, T output_zp) {
  if constexpr (is_float<T>) {
    return round_to<T>(divide(value_of(sum), value_of(round_to<Acc>(count))));
  } else {
    // A fixed-point reciprocal, which can differ from rounded division.
    const Acc mean = apply_scale_32(sum, reciprocal_scale(count), Rounding::SINGLE_ROUND);
    return saturate_to<T>(apply_add_s(mean, widen<Acc>(output_zp)));
  }
}

constexpr auto loops = []<class T, class Acc>(Call& op) {
  const auto input = view<T, 4>(op.input("input"));
  const Int8 input_zp = zero_point(op, "input_zp");
  const T output_zp = op.input("output_zp").scalar<T>();
  auto output = view<T, 4>(op.output());
  const auto [N, OH, OW, C] = op.output().dims<4>();
  const Index IH = input.dimension(1);
  const Index IW = input.dimension(2);
  const auto [along_y, along_x] = window_of(op).along<2>();

  for (Index n : range(N))
    for (Index oy : range(OH))
      for (Index ox : range(OW))
        for (Index c : range(C)) {
          op.locate(n, oy, ox, c);
          Acc sum{};
          Index count = 0;
          for (Index y : window(oy, along_y, IH))
            for (Index x : window(ox, along_x, IW)) {
              sum = apply_add_s(sum, without_zero_point<Acc>(input(n, y, x, c), input_zp));
              ++count;
            }
          output(n, oy, ox, c) = window_mean(sum, count, output_zp);
        }
};

Accuracy accuracy(const Arguments& op) { return dot_product_accuracy(op, op.attributes.acc_type); }

}  // namespace

Operator define() {
  return {
      .family = Family::window,
      .operation = Operation::mean,
      .inputs = {{"input", "in_out_t", rank(4)},
                 zero_point_argument("input_zp", "in_out_t", Role::input_zero_point),
                 zero_point_argument("output_zp", "in_out_t", Role::output_zero_point)},
      .attributes = {{"kernel", 2}, {"stride", 2}, {"pad", 4}, "acc_type"},
      .outputs = {{"output", "in_out_t", rank(4)}},
      .columns = {"in_out_t", "acc_t"},
      .rows =
          {
              row<Int8, Int32>(loops, pro_int),
              row<Int16, Int32>(loops, ext_int16),
              row<Fp8E4M3, Fp16>(loops, ext_fp8e4m3),
              row<Fp8E5M2, Fp16>(loops, ext_fp8e5m2),
              row<Fp16, Fp16>(loops, pro_fp),
              row<Fp16, Fp32>(loops, pro_fp),
              row<Bf16, Fp32>(loops, ext_bf16),
              row<Fp32, Fp32>(loops, pro_fp),
          },
      .rules = {zero_point_only_for_int8, kernel_positive, stride_positive, pad_not_negative,
                pad_within_kernel, stride_divides, kernel_within_level, stride_within_level,
                pad_within_level, no_overflow},
      .check = check,
      .accuracy = accuracy,
      .bounds = sum_of_magnitudes<1>,
  };
}

}  // namespace tosaref::ops::AVG_POOL2D
