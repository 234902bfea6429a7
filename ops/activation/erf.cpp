// ERF: the Gauss error function.
//
// It is computed in fp64 and rounded once.

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"

namespace tosaref::ops::ERF {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return round_to<T>(maths::erf(value_of(value))); });
};

Accuracy accuracy(const Arguments& /*op*/) { return within_ulps(5); }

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
  };
}

}  // namespace tosaref::ops::ERF
