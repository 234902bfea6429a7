// RESHAPE: the same elements in the same row-major order, under a new shape.

#include "ops/common/movement.h"

namespace tosaref {
namespace {

constexpr Rule size_preserved{Verdict::error, "size_preserved",
                              "a new shape with as many elements as the input, and no -1"};

Shapes check(Check& op) {
  const Shape& input = op.input("input1").shape();
  const Shape shape = op.input("shape").entries();
  if (shape.checked_count() != input.count()) {
    op.fail(size_preserved, "shape {} for an input of shape {}", shape, input);
  }
  return {shape};
}

}  // namespace

template <>
Operator define<Op::RESHAPE>() {
  return {
      .inputs = {{"input1", "in_out_t"}, constant_shape("shape")},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Bool>(copy_input, any_profile),
              row<Int8>(copy_input, pro_int),
              row<Int16>(copy_input, pro_int),
              row<Int32>(copy_input, pro_int),
              row<Fp8E4M3>(copy_input, ext_fp8e4m3),
              row<Fp8E5M2>(copy_input, ext_fp8e5m2),
              row<Fp16>(copy_input, pro_fp),
              row<Bf16>(copy_input, ext_bf16),
              row<Fp32>(copy_input, pro_fp),
          },
      .rules = {size_preserved},
      .check = check,
  };
}

}  // namespace tosaref
