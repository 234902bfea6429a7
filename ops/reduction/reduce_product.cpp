// REDUCE_PRODUCT: the product along the axis, in ascending order. Each step rounds to the element's
// type.

#include "ops/common/axis.h"
#include "quant/arithmetic.h"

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
  return {.mode = Accuracy::reduce_product, .n = op.input("input").shape()[op.attributes.axis]};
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
  };
}

}  // namespace tosaref::ops::REDUCE_PRODUCT
