// EXP: e to the power of the input.
//
// It is computed in fp64 and rounded once.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"

namespace tosaref::ops::EXP {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(maths::exp(value_of(value))); });
};

/// Within exp_error_base + 2|x| ULPs.
Accuracy accuracy(const Arguments& op) {
  return {.mode = Accuracy::abs_error, .base_bound = exp_error_base(op)};
}

void bounds(Call& op, const PreciseRun& /*precise*/) {
  elementwise(op, [](double x) { return 2 * std::fabs(x); });
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}},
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

}  // namespace tosaref::ops::EXP
