// RFFT2D: the discrete Fourier transform of a batch of real images. By symmetry, columns 0 to W / 2
// say it all.

#include "ops/common/view.h"
#include "ops/tensor/fourier.h"
#include "quant/convert.h"

namespace tosaref::ops::RFFT2D {
namespace {

Shapes check(Check& op) {
  const auto [N, H, W] = op.input("input_real").dims<3>();
  check_transform_size(op, H, W);
  return {{N, H, W / 2 + 1}, {N, H, W / 2 + 1}};
}

constexpr auto loops = []<class T>(Call& op) {
  const auto input = view<T, 3>(op.input("input_real"));
  auto output_real = view<T, 3>(op.outputs[0]);
  auto output_imag = view<T, 3>(op.outputs[1]);
  const auto [N, H, W] = op.input("input_real").dims<3>();
  const std::vector<Rotation> rotations = rotation_table(H, W, 1);

  for (Index n : range(N))
    for (Index oy : range(H))
      for (Index ox : range(W / 2 + 1)) {
        op.locate(n, oy, ox);
        double sum_real = 0;
        double sum_imag = 0;
        for (Index iy : range(H))
          for (Index ix : range(W)) {
            const Index ay = iy * oy % H;
            const Index ax = ix * ox % W;
            const auto [cos, sin] = rotations[ay * W + ax];
            const double value = input(n, iy, ix);
            sum_real += value * cos;
            // The sine of a half turn is exactly 0, though that of its fp64 angle is not.
            if (!is_half_turns(ay, H) || !is_half_turns(ax, W)) sum_imag += -value * sin;
          }
        output_real(n, oy, ox) = round_to<T>(sum_real);
        output_imag(n, oy, ox) = round_to<T>(sum_imag);
      }
};

}  // namespace

Operator define() {
  return {
      .family = Family::transform,
      .inputs = {{"input_real", "in_out_t", rank(3)}},
      .attributes = {"local_bound"},
      .outputs = {{"output_real", "in_out_t", rank(3)}, {"output_imag", "in_out_t", rank(3)}},
      .columns = {"in_out_t"},
      .rows = {row<Fp32>(loops, ext_fft)},
      .rules = {size_is_power_of_two, size_within_level},
      .check = check,
      .accuracy = transform_accuracy,
      .bounds = transform_bounds,
  };
}

}  // namespace tosaref::ops::RFFT2D
