// ARGMAX: the position of the largest element along the axis, and the first one if several are
// equal.
//
// A propagated NaN is above every number, and an ignored one is below. No axis is longer than int32
// allows, so the position always fits.

#include "ops/common/axis.h"
#include "quant/ordering.h"

namespace tosaref::ops::ARGMAX {
namespace {

template <class T>
bool is_above(T a, T b, NanMode nan_mode) {
  if (is_nan(a) != is_nan(b)) return is_nan(a) == (nan_mode == NanMode::PROPAGATE);
  return value_of(a) > value_of(b);
}

constexpr auto loops = []<class In, class Out>(Call& op) {
  for_each_line<In>(op, [&](Line<In> line) {
    Index max_index = 0;
    for (Index i : range(1, line.size)) {
      if (is_above(line[i], line[max_index], op.attributes.nan_mode)) max_index = i;
    }
    return static_cast<Out>(max_index);
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::reduction,
      .operation = Operation::maximum,
      .inputs = {{"input", "in_t", rank_from(1)}},
      .attributes = {"axis", "nan_mode"},
      .outputs = {{"output", "out_t", any_rank, Role::index}},
      .columns = {"in_t", "out_t"},
      .rows =
          {
              row<Int8, Int32>(loops, pro_int),
              row<Int16, Int32>(loops, ext_int16),
              row<Fp8E4M3, Int32>(loops, ext_fp8e4m3),
              row<Fp8E5M2, Int32>(loops, ext_fp8e5m2),
              row<Fp16, Int32>(loops, pro_fp),
              row<Bf16, Int32>(loops, ext_bf16),
              row<Fp32, Int32>(loops, pro_fp),
              row<Int8, Int64>(loops, ext_int64),
              row<Int16, Int64>(loops, ext_int64),
              row<Int32, Int64>(loops, ext_int64),
              row<Int64, Int64>(loops, ext_int64),
              row<Fp8E4M3, Int64>(loops, ext_fp8e4m3 | ext_int64),
              row<Fp8E5M2, Int64>(loops, ext_fp8e5m2 | ext_int64),
              row<Fp16, Int64>(loops, pro_fp | ext_int64),
              row<Bf16, Int64>(loops, ext_bf16 | ext_int64),
              row<Fp32, Int64>(loops, pro_fp | ext_int64),
          },
      .rules = {axis_in_range},
      .check = shape_without_axis,
  };
}

}  // namespace tosaref::ops::ARGMAX
