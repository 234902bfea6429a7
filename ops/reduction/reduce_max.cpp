// REDUCE_MAX: the largest element along the axis.

#include "ops/common/axis.h"
#include "quant/ordering.h"

namespace tosaref::ops::REDUCE_MAX {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  const NanMode nan_mode = op.attributes.nan_mode;
  for_each_line<T>(op, [&](Line<T> line) {
    T largest = start_of_maximum<T>(nan_mode);
    for (Index i : range(line.size)) largest = apply_max_s(largest, line[i], nan_mode);
    return largest;
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::reduction,
      .operation = Operation::maximum,
      .inputs = {{"input", "in_out_t", rank_from(1)}},
      .attributes = {"axis", "nan_mode"},
      .outputs = {{"output", "in_out_t", rank_from(1)}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int8>(loops, pro_int),
              row<Int16>(loops, pro_int),
              row<Int32>(loops, pro_int),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              row<Int64>(loops, ext_int64),
          },
      .rules = {axis_in_range},
      .check = reduced_shape,
  };
}

}  // namespace tosaref::ops::REDUCE_MAX
