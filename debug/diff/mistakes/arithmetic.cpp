// Mistakes with zero points, multipliers, biases and accumulators.

#include <cmath>

#include "debug/diff/mistakes/sums.h"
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

/// When the bias is added: `apart` is after the accumulator, in the output's own width.
enum class Bias { first, last, apart };

Result saturating(LoneOperator& lone, int bits, Bias place) {
  const DType output = lone.outputs[0].type.dtype;
  if (!lone.is(Family::product) || is_floating_point(output) || bits >= bit_width(output))
    return none;
  if (place != Bias::last && lone.find(Role::bias) == nullptr) return none;
  const double half = std::ldexp(1, bits - 1);
  const auto add = [&](double sum, double addend) {
    return std::clamp(sum + addend, -half, half - 1);
  };
  return with_sums(lone, [&](std::span<const Term> terms, double bias) {
    double sum = place == Bias::first ? add(0, bias) : 0;
    for (const auto [value, weight] : terms) sum = add(sum, value * weight);
    return place == Bias::first ? sum : place == Bias::last ? add(sum, bias) : sum + bias;
  });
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
       static_cast<Tensor&>(s["multiplier"]) = first_for_all(s["multiplier"]);
       return result_of(s);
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
    reaching(Mistake::any_channel, "equal with the first channel's bias for all",
             [](S& s) { return with_input(s, Role::bias, first_for_all); }),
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
    {"equal if the accumulator saturates at 16 bits in each step",
     [](S& s) { return saturating(s, 16, Bias::last); }},
    {"equal if the accumulator saturates at 16 bits in each step, from the bias on",
     [](S& s) { return saturating(s, 16, Bias::first); }},
    {"equal if the accumulator saturates at 16 bits in each step, before the bias",
     [](S& s) { return saturating(s, 16, Bias::apart); }},
    {"equal if the accumulator saturates at 24 bits in each step",
     [](S& s) { return saturating(s, 24, Bias::last); }},
    {"equal if the accumulator saturates at 24 bits in each step, from the bias on",
     [](S& s) { return saturating(s, 24, Bias::first); }},
    {"equal if the accumulator saturates at 32 bits in each step",
     [](S& s) { return saturating(s, 32, Bias::last); }},
    {"equal if the accumulator saturates at 32 bits in each step, from the bias on",
     [](S& s) { return saturating(s, 32, Bias::first); }},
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
