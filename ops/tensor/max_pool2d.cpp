// MAX_POOL2D: the largest element of each window of an NHWC image. Padding takes no part.

#include "ops/common/view.h"
#include "ops/tensor/window.h"
#include "quant/ordering.h"

namespace tosaref::ops::MAX_POOL2D {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  const auto input = view<T, 4>(op.input("input"));
  auto output = view<T, 4>(op.output());
  const auto [N, OH, OW, C] = op.output().dims<4>();
  const Index IH = input.dimension(1);
  const Index IW = input.dimension(2);
  const auto [along_y, along_x] = window_of(op).along<2>();
  const NanMode nan_mode = op.attributes.nan_mode;

  for (Index n : range(N))
    for (Index oy : range(OH))
      for (Index ox : range(OW))
        for (Index c : range(C)) {
          op.locate(n, oy, ox, c);
          T largest = start_of_maximum<T>(nan_mode);
          for (Index y : window(oy, along_y, IH))
            for (Index x : window(ox, along_x, IW)) {
              largest = apply_max_s(largest, input(n, y, x, c), nan_mode);
            }
          output(n, oy, ox, c) = largest;
        }
};

}  // namespace

Operator define() {
  return {
      .family = Family::window,
      .operation = Operation::maximum,
      .inputs = {{"input", "in_out_t", rank(4)}},
      .attributes = {{"kernel", 2}, {"stride", 2}, {"pad", 4}, "nan_mode"},
      .outputs = {{"output", "in_out_t", rank(4)}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int8>(loops, pro_int),
              row<Int16>(loops, ext_int16),
              row<Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
          },
      .rules = {kernel_positive, stride_positive, pad_not_negative, pad_within_kernel,
                stride_divides, kernel_within_level, stride_within_level, pad_within_level},
      .check = pooled_shape,
  };
}

}  // namespace tosaref::ops::MAX_POOL2D
