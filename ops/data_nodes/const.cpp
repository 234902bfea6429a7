// CONST: a tensor whose elements the file holds.

#include "ops/operator.h"

namespace tosaref {
namespace {

Shapes check(Check& /*op*/) { return {}; }

/// The elements are used where they lie in the file, so there is nothing to compute.
void loops(Call& /*op*/) {}

}  // namespace

template <>
Operator define<Op::CONST>() {
  return {
      .outputs = {{"output", "out_t"}},
      .columns = {"out_t"},
      .rows =
          {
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
          },
      .check = check,
  };
}

}  // namespace tosaref
