// RESCALE: (input - input_zp) * multiplier / 2^shift + output_zp, clipped to the output's range.
//
// Tensors have no sign of their own. input_unsigned and output_unsigned say how to read the bits of
// the elements and of their zero point.

#include <cmath>

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "ops/decode.h"
#include "quant/arithmetic.h"
#include "quant/number_format.h"
#include "quant/scale.h"

namespace tosaref::ops::RESCALE {
namespace {

constexpr Rule multiplier_type{"multiplier_type", SIGNATURE{"mul_t == (scale32 ? i32_t : i16_t)"},
                               "an int32 multiplier with scale32, and an int16 one without"};
constexpr Rule int48_needs_scale16{"int48_needs_scale16", ERROR_IF{"scale32 && in_t == i48_t"},
                                   "no scale32 for an int48 input"};
constexpr Rule double_round_needs_scale32{"double_round_needs_scale32",
                                          ERROR_IF{"!scale32 && rounding_mode == DOUBLE_ROUND"},
                                          "DOUBLE_ROUND only with scale32"};
constexpr Rule one_side_unsigned{"one_side_unsigned", ERROR_IF{"input_unsigned && output_unsigned"},
                                 "an unsigned input or an unsigned output, but not both"};
constexpr Rule unsigned_within_16_bits{
    "unsigned_within_16_bits",
    ERROR_IF{"(input_unsigned || output_unsigned) && either type is wider than 16 bits"},
    "where either side is unsigned, both are int8 or int16"};
constexpr Rule per_channel_needs_axis{"per_channel_needs_axis",
                                      ERROR_IF{"per_channel && rank(input) < 1"},
                                      "an input of rank 1 or more with per_channel"};
constexpr Rule one_scale_per_channel{"one_scale_per_channel",
                                     SIGNATURE{"multiplier and shift are [NC]"},
                                     "with per_channel, a multiplier and a shift for each position "
                                     "on the last axis; else one of each"};
constexpr Rule zero_point_allowed{
    "zero_point_allowed",
    ERROR_IF{"type != i8_t && zero point != 0, but for 32768 in an unsigned i16_t"},
    "any zero point for 8 bits, 0 or 32768 for unsigned 16 bits, and 0 otherwise"};

constexpr Legal legal_multipliers{
    "0 or more",
    [](const Arguments& /*op*/, const Operand& /*operand*/) -> LegalValues { return {.least = 0}; },
    &multiplier_not_negative};

constexpr Legal legal_shifts{
    "2 to 62",
    [](const Arguments& /*op*/, const Operand& /*operand*/) -> LegalValues {
      return {least_scale_shift, most_scale_shift};
    },
    &scale_shift_in_range};

// A range cannot hold the lone 32768, so it has only the 0.
constexpr Legal legal_zero_points{"0, unless it has 8 bits; also 32768 for an unsigned int16",
                                  zero_unless_int8};

void check_modes(Check& op) {
  const Attributes& mode = op.attributes;
  const DType input = op.input("input").dtype();
  const DType output = op.output().dtype();
  const DType multiplier = op.input("multiplier").dtype();
  if (multiplier != (mode.scale32 ? DType::Int32 : DType::Int16)) {
    op.fail(multiplier_type, "scale32 is {}, and the multiplier is {}", mode.scale32, multiplier);
  }
  if (mode.scale32 && input == DType::Int48) op.fail(int48_needs_scale16, "scale32 is true");
  if (!mode.scale32 && mode.rounding_mode == Rounding::DOUBLE_ROUND) {
    op.fail(double_round_needs_scale32, "scale32 is false");
  }
  if (mode.input_unsigned && mode.output_unsigned) op.fail(one_side_unsigned, "both are unsigned");
  if ((mode.input_unsigned || mode.output_unsigned) &&
      std::max(bit_width(input), bit_width(output)) > 16) {
    op.fail(unsigned_within_16_bits, "{}{} to {}{}", mode.input_unsigned ? "u" : "", input,
            mode.output_unsigned ? "u" : "", output);
  }
}

Features needs(const Attributes& mode) {
  if (mode.rounding_mode == Rounding::DOUBLE_ROUND) return ext_doubleround;
  return mode.rounding_mode == Rounding::INEXACT_ROUND ? ext_inexactround : Features{};
}

void check_zero_point(Check& op, std::string_view name, bool is_unsigned) {
  const Operand& zero_point = op.input(name);
  if (!zero_point.is_known() || zero_point.dtype() == DType::Int8) return;
  const bool is_uint16 = is_unsigned && zero_point.dtype() == DType::Int16;
  const std::int64_t value = is_uint16 ? zero_point.integer() & 0xFFFF : zero_point.integer();
  if (value != 0 && !(is_uint16 && value == 32768)) {
    op.fail(zero_point_allowed, "{} is {} for {}{}", name, value, is_unsigned ? "u" : "",
            zero_point.dtype())
        .tensor = zero_point.value().name;
  }
}

void check_scales(Check& op) {
  const Shape& shape = op.input("input").shape();
  if (op.attributes.per_channel && shape.empty()) {
    op.fail(per_channel_needs_axis, "an input of rank 0");
    return;
  }
  const Operand& multipliers = op.input("multiplier");
  const Operand& shifts = op.input("shift");
  const Index channels = op.attributes.per_channel ? shape.back() : 1;
  if (multipliers.count() != channels || shifts.count() != channels) {
    op.fail(one_scale_per_channel, "{} and {} for {}", counted(multipliers.count(), "multiplier"),
            counted(shifts.count(), "shift"), counted(channels, "channel"));
  }
  if (op.has_error()) return;

  const auto report_first = [&](const Rule& rule, const Operand& list, auto is_legal) {
    if (!list.is_known()) return;
    const NumberReader read = number_reader(list.dtype());
    for (Index c : range(channels)) {
      if (is_legal(static_cast<std::int64_t>(read(list.bytes(), c)))) continue;
      Diagnostic& breach = op.fail(rule, "{}", list.integer(c));
      breach.tensor = list.value().name;
      breach.element = Shape{c};
      return;
    }
  };
  report_first(multiplier_not_negative, multipliers, [](std::int64_t value) { return value >= 0; });
  report_first(scale_shift_in_range, shifts, is_legal_shift);
}

Shapes check(Check& op) {
  check_modes(op);
  check_zero_point(op, "input_zp", op.attributes.input_unsigned);
  check_zero_point(op, "output_zp", op.attributes.output_unsigned);
  check_scales(op);
  return same_shape(op);
}

/// INEXACT_ROUND allows a range of results. Ours is the product in fp32, rounded to nearest even.
std::int64_t scale_in_fp32(std::int64_t value, Scale scale) {
  const float product = apply_mul_s(round_to<Fp32>(value), round_to<Fp32>(scale.multiplier));
  return static_cast<std::int64_t>(round_to_whole(std::ldexp(product, -scale.shift)));
}

template <class T>
std::int64_t extend(T element, bool is_unsigned) {
  return is_unsigned ? static_cast<std::int64_t>(unsigned_value_of(element)) : value_of(element);
}

constexpr auto loops = []<class In, class Out>(Call& op) {
  const Rescale mode = rescale_of(op);
  const Operand& multipliers = op.input("multiplier");
  const auto shifts = view<Int8, 1>(op.input("shift"));
  const Index channels = multipliers.count();

  elementwise(op, [&](In element) {
    const Index c = op.element % channels;
    const Scale scale{static_cast<Int32>(multipliers.integer(c)), shifts(c)};
    const std::int64_t value = wide_sub(extend(element, mode.input_unsigned), mode.input_zp);
    const Int32 scaled = mode.scale32
                             ? apply_scale_32(static_cast<Int32>(value), scale, mode.rounding)
                             : apply_scale_16(value, scale);
    std::int64_t result = apply_add_s(scaled, static_cast<Int32>(mode.output_zp));
    // The exact steps come first in every mode, because their REQUIREs hold in every mode.
    if (mode.rounding == Rounding::INEXACT_ROUND)
      result = wide_add(scale_in_fp32(value, scale), mode.output_zp);
    return truncate_to<Out>(apply_clip_s(result, mode.lowest, mode.highest));
  });
};

Accuracy accuracy(const Arguments& op) {
  return {.mode = Accuracy::rescale_inexact, .unsigned_data = op.attributes.output_unsigned};
}

/// INEXACT_ROUND allows a range. Its top becomes the bound, and its bottom replaces the result.
void bounds(Call& op, const PreciseRun& precise) {
  const Rescale mode = rescale_of(op);
  const auto output_zp = static_cast<double>(mode.output_zp);
  const auto clipped = [&](double value) {
    return std::clamp<double>(value, static_cast<double>(mode.lowest),
                              static_cast<double>(mode.highest));
  };
  const DType dtype = op.output().dtype();
  const Operand& input = op.input("input");

  for (Index i : range(input.count())) {
    const auto [multiplier, shift] = mode.channels[i % mode.channels.size()];
    const double value = input.number(i, mode.input_unsigned) - static_cast<double>(mode.input_zp);
    const double exact = std::ldexp(value * multiplier, -shift);
    // Three roundings to fp32 in the product, one in the sum, and the last one to an integer.
    const double error = 0.5 + (3 * std::fabs(exact) + std::fabs(exact + output_zp)) * 0x1p-24;
    const double bottom = std::ceil(exact - error + output_zp);
    const double top = std::floor(exact + error + output_zp);
    store_number(precise.results.front().bytes(), dtype, i, clipped(bottom));
    store_number(op.output().bytes(), dtype, i, clipped(top));
  }
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::rescale,
      .inputs = {{"input", "in_t"},
                 constant_vector("multiplier", any_type, Role::multiplier, &legal_multipliers),
                 constant_vector("shift", DType::Int8, Role::shift, &legal_shifts),
                 constant_scalar("input_zp", "in_t", Role::input_zero_point, &legal_zero_points),
                 constant_scalar("output_zp", "out_t", Role::output_zero_point,
                                 &legal_zero_points)},
      .attributes = {"scale32", "rounding_mode", "per_channel", "input_unsigned",
                     "output_unsigned"},
      .outputs = {{"output", "out_t"}},
      .columns = {"in_t", "out_t"},
      .rows =
          {
              row<Int8, Int8>(loops, pro_int),
              row<Int8, Int16>(loops, pro_int),
              row<Int8, Int32>(loops, pro_int),
              row<Int16, Int8>(loops, pro_int),
              row<Int16, Int16>(loops, pro_int),
              row<Int16, Int32>(loops, pro_int),
              row<Int32, Int8>(loops, pro_int),
              row<Int32, Int16>(loops, pro_int),
              row<Int32, Int32>(loops, pro_int),
              row<Int48, Int8>(loops, ext_int16),
              row<Int48, Int16>(loops, ext_int16),
              row<Int48, Int32>(loops, ext_int16),
          },
      .rules = {multiplier_type, int48_needs_scale16, double_round_needs_scale32, one_side_unsigned,
                unsigned_within_16_bits, per_channel_needs_axis, one_scale_per_channel,
                zero_point_allowed, multiplier_not_negative, scale_shift_in_range,
                value_within_shift, scaled_value_fits, no_overflow},
      .check = check,
      .accuracy = accuracy,
      .bounds = bounds,
      .needs = needs,
  };
}

}  // namespace tosaref::ops::RESCALE
