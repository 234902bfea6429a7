// COS: the cosine of an angle in radians.
//
// It is computed in fp64 and rounded once.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"

namespace tosaref::ops::COS {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(maths::cos(value_of(value))); });
};

/// Within (1 + |x|) / 2^(fraction bits / 2).
Accuracy accuracy(const Arguments& /*op*/) {
  return {.mode = Accuracy::abs_error,
          .base_bound = 1,
          .normal_divisor = 2,
          .bound_as_magnitude = true};
}

void bounds(Call& op, const PreciseRun& /*precise*/) {
  elementwise(op, [](double x) { return 1 + std::fabs(x); });
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::sinusoid,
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

}  // namespace tosaref::ops::COS
