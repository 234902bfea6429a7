// Mistakes in rounding and saturation.

#include <cmath>

#include "debug/diff/mistakes/tampering.h"
#include "quant/number_format.h"
#include "quant/scale.h"

namespace tosaref::mistakes {
namespace {

Result under(Sketch& sketch, Rounding rounding) {
  if (sketch.op != RESCALE) return none;
  sketch.attributes.rounding_mode = rounding;
  return result_of(sketch);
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

Tensor rescaled(Sketch& sketch, Halves halves, bool wraps) {
  const Attributes& mode = sketch.attributes;
  const TensorType& type = sketch.outputs[0].type;
  const Tensor& input = sketch["input"];
  const std::vector<double> multipliers = numbers_of(sketch["multiplier"]);
  const std::vector<double> shifts = numbers_of(sketch["shift"]);
  const double input_zp = number_at(sketch["input_zp"], 0, mode.input_unsigned);
  const double output_zp = number_at(sketch["output_zp"], 0, mode.output_unsigned);
  const NumberFormat format = format_of(type.dtype);
  const double lowest = mode.output_unsigned ? 0 : format.lowest;
  return made(type, [&](Index i) {
    const Index c = i % std::ssize(multipliers);
    const Scale scale{static_cast<Int32>(multipliers[c]), static_cast<int>(shifts[c])};
    const auto value =
        static_cast<std::int64_t>(number_at(input, i, mode.input_unsigned) - input_zp);
    const std::int64_t scaled =
        halves == Halves::as_asked && mode.scale32
            ? apply_scale_32(static_cast<Int32>(value), scale, mode.rounding_mode)
            : shifted(value * scale.multiplier, scale.shift, halves);
    const double result = static_cast<double>(scaled) + output_zp;
    return wraps ? result : std::clamp(result, lowest, lowest + format.highest - format.lowest);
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
Tensor averaged(Sketch& sketch, Halves halves) {
  const double input_zp = number_at(sketch["input_zp"], 0);
  const double output_zp = number_at(sketch["output_zp"], 0);
  const TensorType type = sketch.outputs[0].type;
  const Tensor input = sketch["input"];
  // fp32 holds these sums exactly, and its quotient falls on the same side of each half.
  const Tensor zero = tensor_of({DType::Fp32, {1}}, {0});
  Attributes window = sketch.attributes;
  window.acc_type = DType::Fp32;
  const Tensor centred = made({DType::Fp32, input.type.shape},
                              [&](Index i) { return number_at(input, i) - input_zp; });
  const Tensor means =
      result_of(Sketch(AVG_POOL2D, {centred, zero, zero}, {{DType::Fp32, type.shape}}, window));
  const NumberFormat format = format_of(type.dtype);
  return made(type, [&](Index i) {
    return std::clamp(rounded(number_at(means, i), halves) + output_zp, format.lowest,
                      format.highest);
  });
}

Result truncated(const Sketch& sketch) {
  if (sketch.accuracy().mode == Accuracy::exact) return none;
  const Tensor precise = sketch.run_precisely().outputs.front();
  const NumberFormat format = format_of(sketch.outputs[0].type.dtype);
  return made(sketch.outputs[0].type, [&](Index i) {
    const double exact = number_at(precise, i);
    return std::isnormal(exact) ? std::trunc(exact / format.ulp(exact)) * format.ulp(exact) : exact;
  });
}

Result rounding(Sketch& sketch, Halves halves) {
  const TensorType& type = sketch.outputs[0].type;
  if (is_floating_point(type.dtype))
    return halves == Halves::towards_zero ? truncated(sketch) : none;
  if (sketch.op == RESCALE) return rescaled(sketch, halves, false);
  if (sketch.op == AVG_POOL2D) return averaged(sketch, halves);
  if (sketch.op == CAST && is_floating_point(sketch.dtype()))
    return with_values(sketch, {"input"}, [&](double x) { return rounded(x, halves); });
  if (sketch.op != MUL) return none;
  const auto shift = static_cast<int>(number_at(sketch["shift"], 0));
  if (shift == 0 || shift > 62) return none;

  // The inputs, each broadcast to the output's shape.
  const auto spread = [&](const Tensor& input) {
    return result_of(Sketch(ADD, {input, tensor_of(type, {0})}, {type}, {}));
  };
  const Tensor a = spread(sketch["input1"]);
  const Tensor b = spread(sketch["input2"]);
  return made(type, [&](Index i) {
    return shifted(std::int64_t{a.data.as<Int32>()[i]} * b.data.as<Int32>()[i], shift, halves);
  });
}

Result wrapped(Sketch& sketch) {
  const TensorType& type = sketch.outputs[0].type;
  if (is_floating_point(type.dtype) || type.dtype == DType::Bool) return none;
  if (sketch.op == RESCALE) return rescaled(sketch, Halves::as_asked, true);
  const Tensor& input = sketch.inputs.front();
  if (sketch.op == CAST) {
    return made(type, [&](Index i) {
      const double whole = std::rint(number_at(input, i));
      return std::isfinite(whole) ? std::fmod(whole, 0x1p32) : 0;
    });
  }
  if (sketch.op != NEGATE) return none;
  const double zero_points = number_at(sketch["input1_zp"], 0) + number_at(sketch["output_zp"], 0);
  return changed(input, [&](double x) { return zero_points - x; });
}

/// The sum may then wrap or saturate. This takes it to saturate.
Result clipped_early(Sketch& sketch) {
  if (sketch.op != RESCALE && sketch.op != AVG_POOL2D) return none;
  const double zero_point = number_at(sketch["output_zp"], 0);
  const NumberFormat format = format_of(sketch.outputs[0].type.dtype);
  return changed(without(sketch, {"output_zp"}).value(), [&](double x) {
    return std::clamp(x + zero_point, format.lowest, format.highest);
  });
}

Result saturated(Sketch& sketch) {
  if (sketch.op != CAST) return none;
  const NumberFormat format = format_of(sketch.outputs[0].type.dtype);
  return with_values(sketch, {"input"},
                     [&](double x) { return std::clamp(x, format.lowest, format.highest); });
}

constexpr auto all = std::to_array<Mistake>({
    {"equal under DOUBLE_ROUND", [](S& s) { return under(s, Rounding::twice); }, true},
    {"equal under SINGLE_ROUND", [](S& s) { return under(s, Rounding::single); }, true},
    {"equal if truncated downwards, not rounded", [](S& s) { return rounding(s, Halves::down); },
     true},
    {"equal if truncated towards zero, not rounded",
     [](S& s) { return rounding(s, Halves::towards_zero); }},
    {"equal if halves round away from zero",
     [](S& s) { return rounding(s, Halves::away_from_zero); }, true},
    {"equal if halves round to even", [](S& s) { return rounding(s, Halves::to_even); }, true},
    {"equal under INEXACT_ROUND", [](S& s) { return under(s, Rounding::inexact); }},
    {"equal if wrapped, not saturated", wrapped},
    {"equal if saturated, not wrapped", saturated},
    {"equal if clipped before the output zero point is added", clipped_early},
    {"equal if saturated at -127",
     [](S& s) -> Result {
       if (s.op != RESCALE || s.outputs[0].type.dtype != DType::Int8) return none;
       return changed(result_of(s), [](double x) { return std::max(x, -127.); });
     }},
    {"equal with the other value of `round`",
     [](S& s) { return with_attribute(s, "round", [](auto& a) { a.round = !a.round; }); }},
});

}  // namespace

std::span<const Mistake> in_rounding() { return all; }

}  // namespace tosaref::mistakes
