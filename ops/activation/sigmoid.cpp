// SIGMOID: 1 / (1 + e^-x).
//
// It is computed in fp64 and rounded once.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"

namespace tosaref::ops::SIGMOID {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(maths::sigmoid(value_of(value))); });
};

/// Within 2(1 + |x|) ULPs.
Accuracy accuracy(const Arguments& /*op*/) { return {.mode = Accuracy::abs_error}; }

void bounds(Call& op, const PreciseRun& /*precise*/) {
  elementwise(op, [](double x) { return 2 * (1 + std::fabs(x)); });
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
          },
      .check = same_shape,
      .accuracy = accuracy,
      .bounds = bounds,
      .has_special_value_table = true,
  };
}

}  // namespace tosaref::ops::SIGMOID
