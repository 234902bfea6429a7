#include "ops/tensor/fourier.h"

#include <cmath>

#include "ops/common/accuracy.h"
#include "ops/common/view.h"
#include "quant/number_format.h"

namespace tosaref {

Accuracy transform_accuracy(const Arguments& op) {
  return dot_product_accuracy(op, op.output().dtype());
}

void transform_bounds(Call& op, const PreciseRun& /*precise*/) {
  const bool is_complex = op.inputs.size() == 2;
  const Magnitudes magnitudes(op, std::ssize(op.inputs));
  if (!op.attributes.local_bound) magnitudes.level_out(std::ssize(op.inputs));

  const auto [N, H, W] = op.input("input_real").dims<3>();
  const double least = format_of(op.output().value().declared_dtype()).normal_min;
  std::vector<Rotation> weights = rotation_table(H, W, 1);
  for (Rotation& each : weights) {
    each = {std::max(std::fabs(each.cos), least), std::max(std::fabs(each.sin), least)};
  }

  auto bounds_real = view<double, 3>(op.outputs[0]);
  auto bounds_imag = view<double, 3>(op.outputs[1]);
  for (Index n : range(N))
    for (Index oy : range(H))
      for (Index ox : range(bounds_real.dimension(2))) {
        double sum_real = 0;
        double sum_imag = 0;
        for (Index iy : range(H))
          for (Index ix : range(W)) {
            const auto [cos, sin] = weights[iy * oy % H * W + ix * ox % W];
            const Index offset = (n * H + iy) * W + ix;
            const double real = magnitudes.of(0)[offset];
            const double imag = is_complex ? magnitudes.of(1)[offset] : 0;
            sum_real += real * cos + imag * sin;
            sum_imag += real * sin + imag * cos;
          }
        bounds_real(n, oy, ox) = sum_real;
        bounds_imag(n, oy, ox) = sum_imag;
      }
}

}  // namespace tosaref
