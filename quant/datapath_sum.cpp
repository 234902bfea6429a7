#include "quant/datapath_sum.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "quant/element.h"
#include "quant/number_format.h"
#include "quant/scale.h"

namespace tosaref {
namespace {

using enum SumPath::Bias;
using enum SumPath::Products;

/// The terms' numbers, in the order in which the datapath's loops reach them.
std::vector<std::int32_t> terms_in_order(const SumPath& path, const Shape& given) {
  Shape sizes(path.order.size() - given.size(), 1);
  sizes.insert(sizes.end(), given.begin(), given.end());
  const Shape strides = sizes.strides();
  std::vector<std::int32_t> terms{0};
  for (const SumPath::Axis axis : path.order) {
    std::vector<std::int32_t> finer;
    for (const std::int32_t outer : terms) {
      for (Index i : range(sizes[static_cast<int>(axis)]))
        finer.push_back(static_cast<std::int32_t>(outer + i * strides[static_cast<int>(axis)]));
    }
    terms = std::move(finer);
  }
  return terms;
}

/// Joining halves is joining neighbours, once the bits of each lane's number are reversed.
Index with_bits_reversed(Index lane, Index lanes) {
  Index reversed = 0;
  for (Index bit = 1; bit < lanes; bit *= 2) reversed = 2 * reversed + lane / bit % 2;
  return reversed;
}

FloatFormat accumulator_format(const SumPath& path, const SumTypes& types) {
  return path.accumulator.value_or(
      is_floating_point(types.accumulator) ? float_format_of(types.accumulator) : fp32_format);
}

double least_normal(DType dtype) {
  return is_floating_point(dtype) && !is_block_scaled(dtype) ? format_of(dtype).normal_min
                                                             : 0x1p-500;
}

/// Notes a step for `explain`, in the narrowest of three types that shows its numbers.
template <class... Operands>
double shown(double result, bool is_integer, const char* name, const char* formula,
             Operands... operands) {
  if (Trace::recording == nullptr) return result;
  const auto number = [&](double value) {
    if (is_integer) return Trace::Number(static_cast<Int64>(value));
    return static_cast<float>(value) == value ? Trace::Number(static_cast<float>(value))
                                              : Trace::Number(value);
  };
  Trace::recording->add(name, formula, number(result), {number(operands)...});
  return result;
}

}  // namespace

LanePlan::LanePlan(const SumPath& path, const Shape& sizes) {
  const std::vector<std::int32_t> ordered = terms_in_order(path, sizes);
  const Index length = std::ssize(ordered);
  const Index step = path.products == aligned ? path.block.size : 1;
  const Index count =
      path.lanes == SumPath::lane_for_each_term ? divide_up(length, step) : path.lanes;
  Index waiting = 0;
  for (Index i : range(count)) {
    const Index lane = path.join == SumPath::Join::halves ? with_bits_reversed(i, count) : i;
    for (Index start = lane * step; start < length; start += count * step)
      terms.insert(terms.end(), ordered.begin() + start,
                   ordered.begin() + std::min(start + step, length));
    const bool joins_all = path.join == SumPath::Join::sequential || i + 1 == count;
    const Index joins = joins_all ? waiting : std::countr_one(static_cast<std::uint64_t>(i));
    lanes.push_back({static_cast<std::int32_t>(terms.size()), static_cast<std::int32_t>(joins)});
    waiting += 1 - joins;
  }
}

DatapathSum::DatapathSum(const SumPath& path, const SumTypes& types)
    : path(path),
      types(types),
      accumulator(accumulator_format(path, types), path.rounding, path.overflow, path.flush.sums),
      product(path.product_format.value_or(accumulator_format(path, types)), path.rounding,
              path.overflow, path.flush.products),
      input_min(least_normal(types.input)),
      weight_min(least_normal(types.weight)),
      output_(is_integer() ? DType::Fp32 : types.output, path.output_rounding, path.flush.output) {}

double DatapathSum::flushed(double operand, double normal_min) const {
  if (!path.flush.inputs || operand == 0 || !(std::fabs(operand) < normal_min)) return operand;
  return shown(std::copysign(0, operand), false, "flush", "{}", operand);
}

double DatapathSum::add(double a, double b, bool& has_overflowed) const {
  if (!is_integer())
    return shown(accumulator(sum_rounded_to_odd(a, b, path.rounding)), false, "add", "{} + {}", a,
                 b);
  return fitted(shown(a + b, true, "add", "{} + {}", a, b), path.integer_bits, has_overflowed);
}

double DatapathSum::fitted(double sum, int bits, bool& has_overflowed) const {
  const double half = std::ldexp(1, bits - 1);
  if (-half <= sum && sum < half) return sum;
  has_overflowed = true;
  if (path.overflow == SumPath::Overflow::saturate)
    return shown(std::clamp(sum, -half, half - 1), true, "saturate", "{}", sum);
  return shown(sum - 2 * half * std::floor((sum + half) / (2 * half)), true, "wrap",
               "the low bits of {}", sum);
}

DatapathSum::Total DatapathSum::narrowed(Total total) const {
  if (is_integer() && path.integer_bits > bit_width(types.accumulator))
    total.value = fitted(total.value, bit_width(types.accumulator), total.has_overflowed);
  return total;
}

double DatapathSum::add_product(double sum, Term term, bool& has_overflowed) const {
  double exact = term.input * term.weight;
  if (types.weight != DType::Unknown)
    shown(exact, is_integer(), "multiply", "{} * {}", term.input, term.weight);
  if (path.products == rounded && !is_integer()) {
    const double kept = product(exact);
    exact = kept == exact || std::isnan(exact) ? kept : shown(kept, false, "round", "{}", exact);
  }
  return add(sum, exact, has_overflowed);
}

double DatapathSum::add_block(double sum, std::span<const Term> terms) const {
  // A product's exponent is the sum of its factors', even where the significands give 2 or more.
  const auto exponent_of = [](double number, double normal_min) {
    return std::ilogb(std::max(std::fabs(number), normal_min));
  };
  int exponent = path.block.least_exponent;
  double special = sum;
  if (sum != 0 && std::isfinite(sum))
    exponent = std::max(exponent, exponent_of(sum, accumulator.normal_min));
  for (const auto& [input, weight] : terms) {
    special += input * weight;
    if (input * weight != 0 && std::isfinite(input * weight))
      exponent =
          std::max(exponent, exponent_of(input, input_min) + exponent_of(weight, weight_min));
  }
  if (!std::isfinite(special))
    return shown(special, false, "add", "a block with an infinity or a NaN");

  const int last_place = exponent - path.block.fraction_bits;
  shown(std::ldexp(1, last_place), false, "align", "the last place of the block");
  const auto cut = [&](double number) {
    return std::ldexp(round_to_integer(std::ldexp(number, -last_place), path.block.rounding),
                      last_place);
  };
  double total = shown(cut(sum), false, "cut", "the accumulator, {}", sum);
  for (const auto& [input, weight] : terms)
    total += shown(cut(input * weight), false, "cut", "{} * {}", input, weight);
  shown(total, false, "add", "the block's terms, exactly");
  // A block's zero has no sign.
  return shown(accumulator(total) + 0.0, false, "round", "{}", total);
}

bool DatapathSum::adds_bias(SumPath::Bias when) const {
  return when == (is_integer() && path.bias == after_rounding ? last : path.bias);
}

double DatapathSum::accumulated_bias(double bias) const {
  return is_integer() ? bias : flushed(bias, output_.normal_min);
}

DatapathSum::Total DatapathSum::sum(const LanePlan& plan, const Terms& terms,
                                    std::optional<double> bias) const {
  bool has_overflowed = false;
  std::vector<double> waiting;
  std::vector<Term> block;
  Index next = 0;
  for (const LanePlan::Lane& lane : plan.lanes) {
    double sum = 0;
    if (bias && adds_bias(first) && &lane == &plan.lanes.front())
      sum = is_integer() ? add(0, *bias, has_overflowed)
                         : shown(accumulator(accumulated_bias(*bias)), false, "start",
                                 "the bias, {}", *bias);
    for (Index taken = 1; next < lane.end; ++next, ++taken) {
      if (const std::optional<Term> given = terms(plan.terms[next])) {
        const Term term{flushed(given->input, input_min), flushed(given->weight, weight_min)};
        if (path.products == aligned) {
          block.push_back(term);
        } else {
          sum = add_product(sum, term, has_overflowed);
        }
      }
      if (path.products == aligned && (taken % path.block.size == 0 || next + 1 == lane.end)) {
        sum = add_block(sum, block);
        block.clear();
      }
    }
    for (Index joined = 0; joined < lane.joins; ++joined, waiting.pop_back())
      sum = add(waiting.back(), sum, has_overflowed);
    waiting.push_back(sum);
  }
  double total = waiting.back();
  if (bias && adds_bias(last)) total = add(total, accumulated_bias(*bias), has_overflowed);
  return narrowed({total, has_overflowed});
}

double DatapathSum::output(double total, std::optional<double> bias) const {
  if (is_integer()) return total;
  const double element = shown(output_(total), false, "round", "{} to the output", total);
  if (!bias || !adds_bias(after_rounding)) return element;
  return shown(output_(sum_rounded_to_odd(element, accumulated_bias(*bias), path.output_rounding)),
               false, "add", "{} + {}", element, *bias);
}

double DatapathSum::mean(double total, Index count, double output_zp) const {
  if (is_integer()) {
    const NumberFormat format = format_of(types.output);
    // apply_scale_32's REQUIRE cannot fail: from 3 terms on the shift allows any int32, and a sum
    // of fewer is far below the limit.
    const Int32 mean =
        apply_scale_32(static_cast<Int32>(total), reciprocal_scale(count), Rounding::SINGLE_ROUND);
    return std::clamp(mean + output_zp, format.lowest, format.highest);
  }
  const double divisor = Rounder(path.accumulator ? DType::Fp32 : types.accumulator,
                                 FloatRounding::nearest_even, false)(static_cast<double>(count));
  return output(
      shown(static_cast<float>(total / divisor), false, "divide", "{} / {}", total, divisor), {});
}

void DatapathSum::store(std::byte* data, Index offset, double element) const {
  store_number(data, types.output, offset, element);
  if (!path.has_nan_of_ones || !std::isnan(element)) return;
  const Index size = element_size(types.output);
  const std::uint32_t ones = ~0U >> (33 - 8 * size);
  std::memcpy(data + offset * size, &ones, size);
}

}  // namespace tosaref
