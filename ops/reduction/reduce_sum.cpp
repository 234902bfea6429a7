// REDUCE_SUM: the sum along the axis, in ascending order. Each step rounds to acc_t.

#include "ops/common/accuracy.h"
#include "ops/common/axis.h"
#include "ops/decode.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::REDUCE_SUM {
namespace {

constexpr auto loops = []<class T, class Acc>(Call& op) {
  for_each_line<T>(op, [](Line<T> line) {
    Acc sum{};
    for (Index i : range(line.size)) sum = apply_add_s(sum, widen<Acc>(line[i]));
    return from_accumulator<T>(sum);
  });
};

Accuracy accuracy(const Arguments& op) { return dot_product_accuracy(op, accumulator_of(op)); }

}  // namespace

Operator define() {
  return {
      .family = Family::reduction,
      .operation = Operation::add,
      .inputs = {{"input", "in_out_t", rank_from(1)}},
      .attributes = {"axis"},
      .outputs = {{"output", "in_out_t", rank_from(1)}},
      .columns = {"in_out_t", "acc_t"},
      .rows =
          {
              row<Int32, Int32>(loops, pro_int),
              row<Fp16, Fp16>(loops, pro_fp),
              row<Bf16, Fp32>(loops, ext_bf16),
              row<Fp32, Fp32>(loops, pro_fp),
              row<Int64, Int64>(loops, ext_int64),
          },
      .rules = {axis_in_range, no_overflow},
      .check = reduced_shape,
      .accuracy = accuracy,
      .bounds = sum_of_magnitudes<1>,
  };
}

}  // namespace tosaref::ops::REDUCE_SUM
