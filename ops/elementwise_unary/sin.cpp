// SIN: the sine of an angle in radians.
//
// It is computed in fp64 and rounded once.

#include <numbers>

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"
#include "quant/number_format.h"

namespace tosaref::ops::SIN {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(maths::sin(value_of(value))); });
};

/// Within 2|x| / 2^(fraction bits / 2), or pi times the smallest normal number.
Accuracy accuracy(const Arguments& op) {
  return {.mode = Accuracy::abs_error,
          .base_bound = 2,
          .normal_divisor = 2,
          .bound_as_magnitude = true,
          .max_compare = std::numbers::pi * format_of(op.output().dtype()).normal_min};
}

void bounds(Call& op, const PreciseRun& /*precise*/) {
  elementwise(op, [](double x) { return x; });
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

}  // namespace tosaref::ops::SIN
