// Mistakes with zero points, multipliers, biases and accumulators.

#include <cmath>

#include "debug/diff/mistakes/tampering.h"
#include "quant/convert.h"

namespace tosaref::mistakes {
namespace {

Result negated(LoneOperator& lone, Role role) {
  return with_values(lone, role, [](double x) { return -x; });
}

Tensor first_for_all(const Tensor& tensor) {
  return tensor_of(tensor.type, {number_at(tensor, 0)});
}

template <class Narrow>
Result with_narrow_sum(LoneOperator& lone, DType usual, Narrow narrow) {
  if (!lone.is(Family::product) || lone.outputs[0].type.dtype != usual) return none;
  return changed(result_of(lone), narrow);
}

Result with_operands_in(LoneOperator& lone, DType narrow) {
  if (!lone.is(Family::product) || lone.dtype() != DType::Fp32) return none;
  for (Tensor& input : std::span(lone.inputs).first(2)) {
    const Tensor stored =
        made({narrow, input.type.shape}, [&](Index i) { return number_at(input, i); });
    input = made(input.type, [&](Index i) { return number_at(stored, i); });
  }
  return result_of(lone);
}

Result cut_to_32_bits(LoneOperator& lone) {
  if (lone.dtype() != DType::Int64) return none;
  for (Tensor& input : lone.inputs) {
    if (input.type.dtype != DType::Int64) continue;
    input =
        made(input.type, [&](Index i) { return truncate_to<Int32>(input.data.as<Int64>()[i]); });
  }
  return result_of(lone);
}

constexpr auto arithmetic_mistakes = std::to_array<Mistake>({
    {"equal without the input zero point", [](S& s) { return without(s, Role::input_zero_point); }},
    {"equal without the weight zero point",
     [](S& s) { return without(s, Role::weight_zero_point); }},
    {"equal without the output zero point",
     [](S& s) { return without(s, Role::output_zero_point); }},
    {"equal if the input zero point has the wrong sign",
     [](S& s) { return negated(s, Role::input_zero_point); }},
    {"equal if the weight zero point has the wrong sign",
     [](S& s) { return negated(s, Role::weight_zero_point); }},
    {"equal if the output zero point has the wrong sign",
     [](S& s) { return negated(s, Role::output_zero_point); }},
    {"equal if the input is read with the other signedness",
     [](S& s) {
       return with_attribute(s, "input_unsigned",
                             [](auto& a) { a.input_unsigned = !a.input_unsigned; });
     }},

    {"equal with the first channel's scale for all",
     [](S& s) -> Result {
       if (!s.is(Operation::rescale)) return none;
       static_cast<Tensor&>(s["shift"]) = first_for_all(s["shift"]);
       return with_input(s, Role::multiplier, first_for_all);
     }},
    {"equal with a shift that is one too large",
     [](S& s) { return with_values(s, Role::shift, [](double x) { return x + 1; }); }},
    {"equal with a shift that is one too small",
     [](S& s) { return with_values(s, Role::shift, [](double x) { return x - 1; }); }},
    {"equal with the multiplier cut to 16 bits",
     [](S& s) {
       return with_values(s, Role::multiplier, [](double x) { return x - std::fmod(x, 65536); });
     }},

    {"equal without the bias", [](S& s) { return without(s, Role::bias); }},
    {"equal if the bias is added twice",
     [](S& s) { return with_values(s, Role::bias, [](double x) { return 2 * x; }); }},
    {"equal with the first channel's bias for all",
     [](S& s) { return with_input(s, Role::bias, first_for_all); }},
    {"equal if the sum is wrapped to 16 bits",
     [](S& s) {
       return with_narrow_sum(s, DType::Int32,
                              [](double x) { return truncate_to<Int16>(static_cast<Index>(x)); });
     }},
    {"equal if the sum is saturated to 16 bits",
     [](S& s) {
       return with_narrow_sum(s, DType::Int32,
                              [](double x) { return saturate_to<Int16>(static_cast<Index>(x)); });
     }},
    {"equal if the sum is wrapped to 32 bits",
     [](S& s) {
       return with_narrow_sum(s, DType::Int48,
                              [](double x) { return truncate_to<Int32>(static_cast<Index>(x)); });
     }},
    {"equal with an fp16 accumulator",
     [](S& s) { return with_attribute(s, "acc_type", [](auto& a) { a.acc_type = DType::Fp16; }); }},
    {"equal with the operands rounded to bf16",
     [](S& s) { return with_operands_in(s, DType::Bf16); }},
    {"equal with the operands rounded to fp16",
     [](S& s) { return with_operands_in(s, DType::Fp16); }},
    {"equal if the inputs are cut to 32 bits", cut_to_32_bits},
});

}  // namespace

std::span<const Mistake> in_arithmetic() { return arithmetic_mistakes; }

}  // namespace tosaref::mistakes
