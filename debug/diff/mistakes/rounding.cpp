// Mistakes in rounding and saturation.

#include <cmath>

#include "debug/diff/mistakes/tampering.h"
#include "quant/number_format.h"
#include "quant/scale.h"

namespace tosaref::mistakes {
namespace {

Result under(LoneOperator& lone, Rounding rounding) {
  if (!lone.is(Operation::rescale)) return none;
  lone.attributes.rounding_mode = rounding;
  return result_of(lone);
}

/// The ways to drop the low bits of a product.
enum class Halves { as_asked, down, towards_zero, away_from_zero, to_even };

std::int64_t shifted(std::int64_t product, int shift, Halves halves) {
  const std::int64_t half = std::int64_t{1} << shift >> 1;
  const std::int64_t floor = product >> shift;
  const std::int64_t rest = product - (floor << shift);
  if (rest == 0 || halves == Halves::down) return floor;
  if (halves == Halves::towards_zero) return floor + (product < 0 ? 1 : 0);
  const bool tie_goes_up =
      halves == Halves::to_even ? floor % 2 != 0 : halves == Halves::as_asked || product > 0;
  return floor + (rest > half || (rest == half && tie_goes_up) ? 1 : 0);
}

Tensor rescaled(LoneOperator& lone, Halves halves, bool wraps) {
  const Rescale mode = lone.ask(rescale_of);
  const Tensor& input = lone[Role::data];
  return made(lone.outputs[0].type, [&](Index i) {
    const auto [multiplier, shift] = mode.channels[i % mode.channels.size()];
    const Scale scale{multiplier, shift};
    const std::int64_t value =
        static_cast<std::int64_t>(number_at(input, i, mode.input_unsigned)) - mode.input_zp;
    const std::int64_t scaled =
        halves == Halves::as_asked && mode.scale32
            ? apply_scale_32(static_cast<Int32>(value), scale, mode.rounding)
            : shifted(value * scale.multiplier, scale.shift, halves);
    const std::int64_t result = scaled + mode.output_zp;
    return wraps ? result : std::clamp(result, mode.lowest, mode.highest);
  });
}

double rounded(double value, Halves halves) {
  switch (halves) {
    case Halves::down: return std::floor(value);
    case Halves::towards_zero: return std::trunc(value);
    case Halves::away_from_zero: return std::round(value);
    default: return std::rint(value);
  }
}

/// Integer means, by true division.
Tensor averaged(LoneOperator& lone, Halves halves) {
  const double input_zp = number_at(lone["input_zp"], 0);
  const double output_zp = number_at(lone["output_zp"], 0);
  const TensorType type = lone.outputs[0].type;
  // fp32 holds these sums exactly, and its quotient falls on the same side of each half.
  Tensor& input = lone[Role::data];
  input = made({DType::Fp32, input.type.shape},
               [&](Index i) { return number_at(input, i) - input_zp; });
  for (const Role role : {Role::input_zero_point, Role::output_zero_point})
    static_cast<Tensor&>(lone[role]) = tensor_of({DType::Fp32, {1}}, {0});
  lone.outputs[0].type.dtype = lone.attributes.acc_type = DType::Fp32;
  const Tensor means = result_of(lone);
  const NumberFormat format = format_of(type.dtype);
  return made(type, [&](Index i) {
    return std::clamp(rounded(number_at(means, i), halves) + output_zp, format.lowest,
                      format.highest);
  });
}

Result truncated(const LoneOperator& lone) {
  if (lone.accuracy().mode == Accuracy::exact) return none;
  const Tensor precise = lone.run_precisely().outputs.front();
  const NumberFormat format = format_of(lone.outputs[0].type.dtype);
  return made(lone.outputs[0].type, [&](Index i) {
    const double exact = number_at(precise, i);
    return std::isnormal(exact) ? std::trunc(exact / format.ulp(exact)) * format.ulp(exact) : exact;
  });
}

Result rounding(LoneOperator& lone, Halves halves) {
  const TensorType& type = lone.outputs[0].type;
  if (is_floating_point(type.dtype)) return halves == Halves::towards_zero ? truncated(lone) : none;
  if (lone.is(Operation::rescale)) return rescaled(lone, halves, false);
  if (lone.is(Operation::mean)) return averaged(lone, halves);
  if (lone.is(Operation::cast) && is_floating_point(lone.dtype()))
    return with_values(lone, Role::data, [&](double x) { return rounded(x, halves); });
  if (!lone.definition().takes(Role::shift)) return none;
  const auto shift = static_cast<int>(number_at(lone["shift"], 0));
  if (shift == 0 || shift > 62) return none;

  // The inputs, each broadcast to the output's shape.
  const auto spread = [&](const Tensor& input) {
    return result_of(LoneOperator(Op::ADD, {input, tensor_of(type, {0})}, {type}, {}));
  };
  const Tensor a = spread(lone["input1"]);
  const Tensor b = spread(lone["input2"]);
  return made(type, [&](Index i) {
    return shifted(std::int64_t{a.data.as<Int32>()[i]} * b.data.as<Int32>()[i], shift, halves);
  });
}

Result wrapped(LoneOperator& lone) {
  const TensorType& type = lone.outputs[0].type;
  if (is_floating_point(type.dtype) || type.dtype == DType::Bool) return none;
  if (lone.is(Operation::rescale)) return rescaled(lone, Halves::as_asked, true);
  const Tensor& input = lone.inputs.front();
  if (lone.is(Operation::cast)) {
    return made(type, [&](Index i) {
      const double whole = std::rint(number_at(input, i));
      return std::isfinite(whole) ? std::fmod(whole, 0x1p32) : 0;
    });
  }
  if (!lone.is(Operation::negate)) return none;
  const double zero_points = number_at(lone["input1_zp"], 0) + number_at(lone["output_zp"], 0);
  return changed(input, [&](double x) { return zero_points - x; });
}

/// Clips the result, adds the output zero point, and clips again.
Result clipped_early(LoneOperator& lone) {
  if (!lone.is(Operation::rescale) && !lone.is(Operation::mean)) return none;
  const double zero_point = number_at(lone["output_zp"], 0);
  if (zero_point == 0) return none;
  const NumberFormat format = format_of(lone.outputs[0].type.dtype);
  return changed(without(lone, Role::output_zero_point).value(), [&](double x) {
    return std::clamp(x + zero_point, format.lowest, format.highest);
  });
}

Result saturated(LoneOperator& lone) {
  if (!lone.is(Operation::cast) || lone.definition().takes(Role::scale) ||
      lone.definition().gives(Role::scale))
    return none;
  const NumberFormat format = format_of(lone.outputs[0].type.dtype);
  return with_values(lone, Role::data,
                     [&](double x) { return std::clamp(x, format.lowest, format.highest); });
}

constexpr auto rounding_mistakes = std::to_array<Mistake>({
    {"equal under DOUBLE_ROUND", [](S& s) { return under(s, Rounding::DOUBLE_ROUND); }, true},
    {"equal under SINGLE_ROUND", [](S& s) { return under(s, Rounding::SINGLE_ROUND); }, true},
    {"equal if truncated downwards, not rounded", [](S& s) { return rounding(s, Halves::down); },
     true},
    {"equal if truncated towards zero, not rounded",
     [](S& s) { return rounding(s, Halves::towards_zero); }},
    {"equal if halves round away from zero",
     [](S& s) { return rounding(s, Halves::away_from_zero); }, true},
    {"equal if halves round to even", [](S& s) { return rounding(s, Halves::to_even); }, true},
    {"equal under INEXACT_ROUND", [](S& s) { return under(s, Rounding::INEXACT_ROUND); }},
    {"equal if wrapped, not saturated", wrapped},
    {"equal if saturated, not wrapped", saturated},
    {"equal if clipped before the output zero point is added", clipped_early},
    {"equal if saturated at -127",
     [](S& s) -> Result {
       if (!s.is(Operation::rescale) || s.outputs[0].type.dtype != DType::Int8) return none;
       return changed(result_of(s), [](double x) { return std::max(x, -127.); });
     }},
    {"equal with the other value of `round`",
     [](S& s) { return with_attribute(s, "round", [](auto& a) { a.round = !a.round; }); }},
});

}  // namespace

std::span<const Mistake> in_rounding() { return rounding_mistakes; }

}  // namespace tosaref::mistakes
