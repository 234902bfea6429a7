// CONST: a tensor whose elements the file holds.

#include "ops/operator.h"

namespace tosaref::ops::CONST {
namespace {

Shapes check(Check& /*op*/) { return {}; }

/// The elements are used where they lie in the file, so there is nothing to compute.
void loops(Call& /*op*/) {}

}  // namespace

Operator define() {
  return {
      .family = Family::constant,
      .outputs = {{"output", "out_t"}},
      .columns = {"out_t"},
      .rows =
          Rows{
              row<Bool>(loops, any_profile),
              row<Int4>(loops, ext_int4),
              row<Int8>(loops, any_profile),
              row<Int16>(loops, any_profile),
              row<Int32>(loops, any_profile),
              row<Int48>(loops, ext_int16),
              row<Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
              row<Int64>(loops, ext_int64),
              row<Fp8UE8M0>(loops, ext_mx_common),
              row<Fp6E3M2>(loops, ext_mx_fp6e3m2),
              row<Fp6E2M3>(loops, ext_mx_fp6e2m3),
              row<Fp4E2M1>(loops, ext_mx_fp4e2m1),
              row<MxInt8>(loops, ext_mx_int8),
          } +
          every_row(loops, {block_scaled_types}),
      .check = check,
  };
}

}  // namespace tosaref::ops::CONST
