// CAST: each element in another type.
//
// With the draft's input_unsigned, an integer is zero-extended first. The output is still signed.

#include <cmath>

#include "ops/common/blocks.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"

namespace tosaref::ops::CAST {
namespace {

// The specification says this in the operator's text, and not in its pseudocode.
constexpr Rule nan_has_no_integer{
    "nan_has_no_integer", REQUIRE{"!is_a_NaN(in) || !is_integer<out_t>()", Hazard::illegal_value},
    "no NaN where the output is an integer"};

constexpr Rule unsigned_needs_integer{"unsigned_needs_integer",
                                      ERROR_IF{"input_unsigned && !is_integer<in_t>()"},
                                      "input_unsigned only for an integer input"};

Shapes check(Check& op) {
  const DType input = op.input("input").dtype();
  if (op.attributes.input_unsigned && (is_floating_point(input) || input == DType::Bool))
    op.fail(unsigned_needs_integer, "input_unsigned for {}", input);
  return same_shape(op);
}

constexpr Legal legal_inputs{
    "no NaN for an integer output",
    [](const Arguments& op, const Operand& /*operand*/) -> LegalValues {
      const DType output = op.output().dtype();
      return {.allows_nan = is_floating_point(output) || output == DType::Bool};
    }};

template <class Out, class In>
Out cast(In element) {
  const auto value = value_of(element);
  if constexpr (std::is_same_v<Out, Bool>) {
    return value != 0;
  } else if constexpr (is_float<Out>) {
    return round_to<Out>(value);
  } else if constexpr (is_float<In>) {
    if (is_nan(value)) fail(nan_has_no_integer, "NaN cast to {}", dtype_of<Out>);
    const double whole = round_to_whole(value);
    // No float becomes more than an int32, so the first limits lose nothing.
    return saturate_to<Out>(static_cast<std::int64_t>(std::clamp(whole, -0x1p62, 0x1p62)));
  } else {
    return truncate_to<Out>(value);
  }
}

constexpr auto loops = []<class In, class Out>(Call& op) {
  elementwise(op, [&](In element) {
    if constexpr (!is_float<In>) {
      if (op.attributes.input_unsigned) return cast<Out>(zero_extend(element));
    }
    return cast<Out>(element);
  });
};

constexpr auto to_blocks = []<class In, class Out>(Call& op) {
  const Operand& input = op.input("input");
  for (Index block : range(input.count() / block_size)) {
    op.locate_offset(block * block_size);
    const double scale = scale_of_block(op, block);
    for (Index i : elements_of(block)) {
      op.locate_offset(i);
      op.output().elements<Out>()[i] = {scaled_down<typename Out::Value>(input.number(i), scale),
                                        round_to<typename Out::Scale>(scale)};
    }
  }
};

constexpr auto from_blocks = []<class In, class Out>(Call& op) {
  for (Index i : range(op.output().count())) {
    op.locate_offset(i);
    op.output().elements<Out>()[i] = round_to<Out>(op.inputs.front().number(i));
  }
};

template <class... Values>
Rows rows_to_blocks() {
  constexpr TypeSet floats = fp8_types | TypeSet{DType::Fp16, DType::Bf16, DType::Fp32};
  return (... + every_row<AnyFloat, BlockScaled<Values>>(
                    to_blocks, {floats, {dtype_of<BlockScaled<Values>>}}));
}

template <class... Outs>
Rows rows_from_blocks() {
  return (... + every_row<AnyFloat, Outs>(from_blocks, {block_scaled_types, {dtype_of<Outs>}}));
}

Accuracy accuracy(const Arguments& op) {
  if (is_block_scaled(op.output().dtype())) return block_accuracy(op);
  if (is_block_scaled(op.input("input").dtype())) return {.mode = Accuracy::from_block};
  // Between floats, rounding towards zero is allowed as well.
  Accuracy accuracy = within_ulps(0.5);
  accuracy.is_conversion = is_floating_point(op.input("input").dtype());
  if (accuracy.is_conversion) accuracy.ulp_lower = 1;
  return accuracy;
}

/// Only a cast from blocks has bounds of its own: each element's scale.
void bounds(Call& op, const PreciseRun& precise) {
  const Operand& input = op.input("input");
  if (!is_block_scaled(input.dtype())) return op.output().assign(precise.results.front());
  for (Index i : range(input.count()))
    op.output().elements<double>()[i] = scale_at(input.bytes(), input.dtype(), i);
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::cast,
      .inputs = {{"input", "in_t", any_rank, Role::data, &legal_inputs}},
      .attributes = {draft_attribute("input_unsigned")},
      .outputs = {{"output", "out_t"}},
      .columns = {"in_t", "out_t"},
      .rows =
          Rows{
              row<Bool, Int8>(loops, pro_int),
              row<Bool, Int16>(loops, pro_int),
              row<Bool, Int32>(loops, pro_int),
              row<Int8, Bool>(loops, pro_int),
              row<Int8, Int16>(loops, pro_int),
              row<Int8, Int32>(loops, pro_int),
              row<Int8, Fp16>(loops, pro_fp),
              row<Int8, Bf16>(loops, ext_bf16),
              row<Int8, Fp32>(loops, pro_fp),
              row<Int16, Bool>(loops, pro_int),
              row<Int16, Int8>(loops, pro_int),
              row<Int16, Int32>(loops, pro_int),
              row<Int16, Fp16>(loops, pro_fp),
              row<Int16, Bf16>(loops, ext_bf16),
              row<Int16, Fp32>(loops, pro_fp),
              row<Int32, Bool>(loops, pro_int),
              row<Int32, Int8>(loops, pro_int),
              row<Int32, Int16>(loops, pro_int),
              row<Int32, Fp16>(loops, pro_fp),
              row<Int32, Bf16>(loops, ext_bf16),
              row<Int32, Fp32>(loops, pro_fp),
              row<Bf16, Int8>(loops, ext_bf16),
              row<Bf16, Int16>(loops, ext_bf16),
              row<Bf16, Int32>(loops, ext_bf16),
              row<Bf16, Fp8E4M3>(loops, ext_bf16 | ext_fp8e4m3),
              row<Bf16, Fp8E5M2>(loops, ext_bf16 | ext_fp8e5m2),
              row<Bf16, Fp32>(loops, ext_bf16),
              row<Fp8E4M3, Fp16>(loops, ext_fp8e4m3),
              row<Fp8E4M3, Bf16>(loops, ext_fp8e4m3 | ext_bf16),
              row<Fp8E4M3, Fp32>(loops, ext_fp8e4m3),
              row<Fp8E5M2, Fp16>(loops, ext_fp8e5m2),
              row<Fp8E5M2, Bf16>(loops, ext_fp8e5m2 | ext_bf16),
              row<Fp8E5M2, Fp32>(loops, ext_fp8e5m2),
              row<Fp16, Int8>(loops, pro_fp),
              row<Fp16, Int16>(loops, pro_fp),
              row<Fp16, Int32>(loops, pro_fp),
              row<Fp16, Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp16, Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp16, Fp32>(loops, pro_fp),
              row<Fp32, Int8>(loops, pro_fp),
              row<Fp32, Int16>(loops, pro_fp),
              row<Fp32, Int32>(loops, pro_fp),
              row<Fp32, Fp8E4M3>(loops, ext_fp8e4m3),
              row<Fp32, Fp8E5M2>(loops, ext_fp8e5m2),
              row<Fp32, Bf16>(loops, ext_bf16),
              row<Fp32, Fp16>(loops, pro_fp),
              row<Bool, Fp32>(loops, pro_fp).during(since_1_1),
              row<Fp32, Bool>(loops, pro_fp).during(since_1_1),
              row<Bool, Int64>(loops, ext_int64),
              row<Int32, Int64>(loops, ext_int64),
              row<Int64, Bool>(loops, ext_int64),
              row<Int64, Int32>(loops, ext_int64),
          } +
          rows_to_blocks<Fp8E4M3, Fp8E5M2, Fp6E3M2, Fp6E2M3, Fp4E2M1, MxInt8>() +
          rows_from_blocks<Fp8E4M3, Fp8E5M2, Fp16, Bf16, Fp32>(),
      .rules = {nan_has_no_integer, unsigned_needs_integer},
      .check = check,
      .accuracy = accuracy,
      .bounds = bounds,
  };
}

}  // namespace tosaref::ops::CAST
