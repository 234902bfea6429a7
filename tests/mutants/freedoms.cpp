// Devices that each use one freedom of the specification. The quick suite must pass every one.
#include <algorithm>
#include <numbers>

#include "core/planes.h"
#include "debug/diff/layout.h"
#include "debug/diff/mistakes/sums.h"
#include "quant/flushing.h"
#include "tests/mutants/mutant.h"
#include "verif/requirement.h"

namespace tosaref::mistakes {
namespace {

using enum Op;
using Terms = std::span<const Term>;

/// A device for the float products, whose `sum` gets the accumulator's type.
template <class Adder>
Mutant summing(std::string name, Adder sum, std::string only = "",
               bool multiplies_padding = false) {
  const auto make = [=](S& s) -> Result {
    if (!is_floating_point(s.dtype())) return none;
    const DType accumulator = s.ask(product_of).accumulator;
    return with_sums(
        s, [&](Terms terms, double bias) { return sum(accumulator, terms, bias); },
        multiplies_padding);
  };
  return {
      std::move(name), {CONV2D, DEPTHWISE_CONV2D, TRANSPOSE_CONV2D, MATMUL}, make, std::move(only)};
}

double step(DType dtype, double sum, const Term& term) {
  return rounded_to(dtype, sum + rounded_to(dtype, term.value * term.weight));
}

double in_order(DType dtype, Terms terms, double bias) {
  double sum = 0;
  for (const Term& term : terms) sum = step(dtype, sum, term);
  return sum + bias;
}

double pairwise(DType dtype, Terms terms, double bias) {
  if (terms.size() <= 1) return in_order(dtype, terms, bias);
  const std::size_t half = terms.size() / 2;
  return rounded_to(dtype, pairwise(dtype, terms.first(half), 0) +
                               pairwise(dtype, terms.subspan(half), 0)) +
         bias;
}

double in_lanes(DType dtype, Terms terms, double bias) {
  std::array<double, 8> lanes{};
  for (Index k : range(std::ssize(terms))) lanes[k % 8] = step(dtype, lanes[k % 8], terms[k]);
  double sum = 0;
  for (const double lane : lanes) sum = rounded_to(dtype, sum + lane);
  return sum + bias;
}

/// Each fp32 is three bf16 parts, and the six largest of their products count. An infinity's lower
/// parts are NaN.
double split_into_bf16(DType /*accumulator*/, Terms terms, double bias) {
  const auto parts_of = [](double value) {
    std::array<double, 3> parts{};
    for (double& part : parts) value -= part = truncated_to(DType::Bf16, value);
    return parts;
  };
  std::array<float, 3> sums{};
  for (const Term& term : terms) {
    const auto a = parts_of(term.value);
    const auto b = parts_of(term.weight);
    for (Index i : range(3)) {
      for (Index j : range(3 - i)) sums[i + j] += static_cast<float>(a[i] * b[j]);
    }
  }
  return sums[2] + sums[1] + sums[0] + bias;
}

Result flushing(S& s) {
  for (Tensor& input : s.inputs) input = flushed(input);
  return flushed(result_of(s));
}

Result precisely(S& s) {
  if (!is_floating_point(s.outputs[0].type.dtype) || is_block_scaled(s.outputs[0].type.dtype))
    return none;
  const Tensor precise = s.run_precisely().outputs.front();
  return made(s.outputs[0].type, [&](Index i) { return number_at(precise, i); });
}

Result towards_zero(S& s) {
  const DType dtype = s.outputs[0].type.dtype;
  if (!is_floating_point(s.dtype()) || !is_floating_point(dtype) || is_block_scaled(dtype) ||
      is_block_scaled(s.dtype()))
    return none;
  const Tensor precise = s.run_precisely().outputs.front();
  return made(s.outputs[0].type,
              [&](Index i) { return truncated_to(dtype, number_at(precise, i)); });
}

Result from_the_far_end(S& s) {
  if (!is_floating_point(s.dtype())) return none;
  return with_input(s, Role::data,
                    [&](const Tensor& input) { return reversed(input, s.attributes.axis); });
}

/// A mean as a sum of products with 1 / count.
Result by_reciprocal(S& s) {
  if (!is_floating_point(s.dtype())) return none;
  const Attributes& window = s.attributes;
  const Shape& sizes = s.inputs[0].type.shape;
  return made(s.outputs[0].type, [&](Index offset) {
    const Shape at = s.outputs[0].type.shape.index_of(offset);
    const auto under = [&](Index axis) {
      const Index first = at[axis + 1] * window.stride[axis] - window.pad[2 * axis];
      return range(std::max<Index>(first, 0),
                   std::min(first + window.kernel[axis], sizes[axis + 1]));
    };
    const float weight = 1 / static_cast<float>(under(0).size() * under(1).size());
    float sum = 0;
    for (Index y : under(0)) {
      for (Index x : under(1))
        sum += weight *
               static_cast<float>(number_at(s.inputs[0], sizes.offset_of({at[0], y, x, at[3]})));
    }
    return sum;
  });
}

/// 2^(x log2(e)), with the product rounded to fp32, and a series for its fraction.
float exp_by_series(float x) {
  const float exponent = std::clamp(x * std::numbers::log2e_v<float>, -200.0F, 200.0F);
  if (std::isnan(x)) return x;
  const float whole = std::rint(exponent);
  const float rest = (exponent - whole) * std::numbers::ln2_v<float>;
  float sum = 1;
  for (int k = 7; k > 0; --k) sum = 1 + sum * rest / static_cast<float>(k);
  return std::ldexp(sum, static_cast<int>(whole));
}

Result power_by_logarithm(S& s) {
  const TensorType& type = s.outputs[0].type;
  const auto operand = [&](Index input, Index i) {
    return static_cast<float>(
        number_at(s.inputs[input], broadcast_offset(type.shape, i, s.inputs[input].type.shape)));
  };
  return made(type, [&](Index i) { return std::exp(operand(1, i) * std::log(operand(0, i))); });
}

Result with_next_scale(S& s) {
  if (!is_block_scaled(s.outputs[0].type.dtype) || is_block_scaled(s.dtype())) return none;
  Planes planes = split_planes(result_of(s));
  planes.scales = changed(planes.scales, [](double scale) { return std::min(2 * scale, 0x1p127); });
  planes.values = made(planes.values.type, [&](Index i) {
    return number_at(s.inputs[0], i) / number_at(planes.scales, i / block_size);
  });
  return join_planes(planes);
}

}  // namespace

std::vector<Mutant> freedoms() {
  const auto backwards = [](DType dtype, Terms terms, double bias) {
    return in_order(dtype, std::vector(terms.rbegin(), terms.rend()), bias);
  };
  const auto fused = [](DType dtype, Terms terms, double bias) {
    double sum = 0;
    for (const Term& term : terms) sum = rounded_to(dtype, sum + term.value * term.weight);
    return sum + bias;
  };
  const auto bias_first = [](DType dtype, Terms terms, double sum) {
    for (const Term& term : terms) sum = step(dtype, sum, term);
    return sum;
  };
  const auto other_zero = [](S& s) {
    return changed(result_of(s), [](double x) { return x == 0 ? -x : x; });
  };
  const auto exact_rounding = [](S& s) {
    if (s.attributes.rounding_mode == Rounding::INEXACT_ROUND)
      s.attributes.rounding_mode = Rounding::SINGLE_ROUND;
    return result_of(s);
  };
  Mutant split = summing("fp32_as_bf16_parts", split_into_bf16, "_fp32_fp32_fp32_");
  split.needs_draft_tolerances = true;
  return {
      summing("sums_backwards", backwards, "fp16_fp16"),
      summing("sums_pairwise", pairwise, "fp32_fp32_fp32"),
      summing("sums_in_eight_lanes", in_lanes, "bf16_bf16"),
      summing("fused_multiply_add", fused, "fp32_fp32_fp32"),
      summing("bias_first", bias_first, "fp16_fp16"),
      summing("multiplies_the_padding", in_order, "fp16_fp16", /*multiplies_padding=*/true),
      split,
      {"reduces_backwards", {REDUCE_SUM, REDUCE_PRODUCT}, from_the_far_end},
      {"mean_by_reciprocal", {AVG_POOL2D}, by_reciprocal},
      {"higher_precision",
       {AVG_POOL2D, REDUCE_SUM, REDUCE_PRODUCT, RESIZE, RSQRT, MATMUL},
       precisely},
      {"flushes_subnormals",
       {ADD, SUB, MUL, CEIL, FLOOR, CAST, EXP, LOG, RECIPROCAL, SIGMOID, MAXIMUM, GREATER, ARGMAX,
        CLAMP, POW},
       flushing},
      {"exp_by_series", {EXP}, in_fp32(exp_by_series)},
      {"sigmoid_by_that_exp", {SIGMOID}, in_fp32([](float x) {
         return 1 / (1 + exp_by_series(-x));
       })},
      {"tanh_by_exp", {TANH}, in_fp32([](float x) {
         const float small = std::exp(-2 * std::fabs(x));
         return std::copysign((1 - small) / (1 + small), x);
       })},
      {"rsqrt_as_root_of_reciprocal", {RSQRT}, in_fp32([](float x) {
         return x == 0 || std::isinf(x) || x > 0x1p126F || x < 0x1p-126F ? 1 / std::sqrt(x)
                                                                         : std::sqrt(1 / x);
       })},
      {"sine_to_twelve_bits", {SIN}, in_fp32([](float x) {
         return narrowed(DType::Fp32, std::sin(x),
                         [](double ulps) { return 4096 * std::rint(ulps / 4096); });
       })},
      {"power_by_logarithm", {POW}, power_by_logarithm},
      {"casts_towards_zero", {CAST}, towards_zero},
      {"next_larger_scale", {CAST}, with_next_scale},
      {"the_other_zero", {MAXIMUM, MINIMUM, REDUCE_MAX, MAX_POOL2D, CLAMP}, other_zero, "fp"},
      {"inexact_round_exactly", {RESCALE}, exact_rounding},
      {.name = "bf16_towards_zero",
       .operators = {ADD, SUB, MUL},
       .make = towards_zero,
       .only = "bf16",
       .needs_draft_tolerances = true},
  };
}

}  // namespace tosaref::mistakes
