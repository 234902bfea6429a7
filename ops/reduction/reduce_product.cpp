// REDUCE_PRODUCT: the product along the axis, in ascending order. Each step rounds to the element's
// type.

#include "ops/common/axis.h"
#include "quant/arithmetic.h"
#include "quant/ordering.h"

namespace tosaref::ops::REDUCE_PRODUCT {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  for_each_line<T>(op, [](Line<T> line) {
    T product = round_to<T>(1);
    for (Index i : range(line.size)) product = apply_mul_s(product, line[i]);
    return product;
  });
};

/// Half an ULP for each factor.
Accuracy accuracy(const Arguments& op) {
  return {.mode = Accuracy::reduce_product,
          .n = op.input("input").shape()[op.attributes.axis],
          .draft_slack = Accuracy::any_order};
}

/// The largest magnitude that a partial product can have, in any order.
void bounds(Call& op, const PreciseRun& /*precise*/) {
  for_each_line<double>(op, [](Line<double> line) {
    double product = 1;
    for (Index i : range(line.size))
      product *= apply_max_s(std::fabs(line[i]), 1.0, NanMode::PROPAGATE);
    return product;
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::reduction,
      .operation = Operation::multiply,
      .inputs = {{"input", "in_out_t", rank_from(1)}},
      .attributes = {"axis"},
      .outputs = {{"output", "in_out_t", rank_from(1)}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
          },
      .rules = {axis_in_range},
      .check = reduced_shape,
      .accuracy = accuracy,
      .bounds = bounds,
  };
}

}  // namespace tosaref::ops::REDUCE_PRODUCT
