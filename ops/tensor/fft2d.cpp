// FFT2D: the discrete Fourier transform of a batch of complex images. Neither direction is
// normalised.

#include "ops/common/view.h"
#include "ops/tensor/fourier.h"
#include "quant/convert.h"

namespace tosaref::ops::FFT2D {
namespace {

constexpr Rule parts_match{"parts_match", SIGNATURE{"both inputs are [N, H, W]"},
                           "real and imaginary parts of one shape"};

Shapes check(Check& op) {
  const Shape& real = op.input("input_real").shape();
  const Shape& imag = op.input("input_imag").shape();
  if (real != imag) op.fail(parts_match, "input_real is {} and input_imag is {}", real, imag);
  check_transform_size(op, real[1], real[2]);
  return {real, real};
}

constexpr auto loops = []<class T>(Call& op) {
  const auto input_real = view<T, 3>(op.input("input_real"));
  const auto input_imag = view<T, 3>(op.input("input_imag"));
  auto output_real = view<T, 3>(op.outputs[0]);
  auto output_imag = view<T, 3>(op.outputs[1]);
  const auto [N, H, W] = op.input("input_real").dims<3>();
  const std::vector<Rotation> rotations = rotation_table(H, W, op.attributes.inverse ? -1 : 1);

  for (Index n : range(N))
    for (Index oy : range(H))
      for (Index ox : range(W)) {
        op.locate(n, oy, ox);
        double sum_real = 0;
        double sum_imag = 0;
        for (Index iy : range(H))
          for (Index ix : range(W)) {
            const auto [cos, sin] = rotations[iy * oy % H * W + ix * ox % W];
            const double real = input_real(n, iy, ix);
            const double imag = input_imag(n, iy, ix);
            sum_real += real * cos + imag * sin;
            sum_imag += -real * sin + imag * cos;
          }
        output_real(n, oy, ox) = round_to<T>(sum_real);
        output_imag(n, oy, ox) = round_to<T>(sum_imag);
      }
};

}  // namespace

Operator define() {
  return {
      .family = Family::transform,
      .inputs = {{"input_real", "in_out_t", rank(3)}, {"input_imag", "in_out_t", rank(3)}},
      .attributes = {"inverse", "local_bound"},
      .outputs = {{"output_real", "in_out_t", rank(3)}, {"output_imag", "in_out_t", rank(3)}},
      .columns = {"in_out_t"},
      .rows = {row<Fp32>(loops, ext_fft)},
      .rules = {parts_match, size_is_power_of_two, size_within_level},
      .check = check,
      .accuracy = transform_accuracy,
      .bounds = transform_bounds,
  };
}

}  // namespace tosaref::ops::FFT2D
