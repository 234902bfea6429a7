// TANH: the hyperbolic tangent.
//
// It is computed in fp64 and rounded once.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"

namespace tosaref::ops::TANH {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(maths::tanh(value_of(value))); });
};

/// Within 4(exp_error_base + 2|x|) ULPs, or half an ULP of 1.
Accuracy accuracy(const Arguments& op) {
  return {.mode = Accuracy::abs_error, .base_bound = 4 * exp_error_base(op), .lower_bound = 0.5};
}

void bounds(Call& op, const PreciseRun& /*precise*/) {
  elementwise(op, [](double x) { return 8 * std::fabs(x); });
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

}  // namespace tosaref::ops::TANH
