// LOG: the natural logarithm. Either zero gives -infinity, and a negative input gives NaN.
//
// It is computed in fp64 and rounded once.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"

namespace tosaref::ops::LOG {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(maths::log(value_of(value))); });
};

/// Within 5 ULPs, or half an ULP of 1.
Accuracy accuracy(const Arguments& /*op*/) {
  return {.mode = Accuracy::abs_error, .lower_bound = 0.5};
}

void bounds(Call& op, const PreciseRun& /*precise*/) {
  elementwise(op, [](double /*x*/) { return 5.0; });
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::logarithm,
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

}  // namespace tosaref::ops::LOG
