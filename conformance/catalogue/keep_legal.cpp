#include "conformance/catalogue/keep_legal.h"

#include <algorithm>
#include <cmath>

#include "conformance/catalogue/fill.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

/// Replaces each element with change(element, offset).
template <class Change>
void change_each(const Tensor& tensor, Change change) {
  fill_with(tensor, [&](Index i) { return change(number_at(tensor, i), i); });
}

void limit(const Tensor& tensor, double least, double most) {
  change_each(tensor,
              [&](double value, Index) { return std::fmin(std::fmax(value, least), most); });
}

/// Divides the values that are too large, which keeps them more varied than clipping would.
void shrink(const Tensor& tensor, double most) {
  change_each(tensor, [&](double value, Index) {
    while (std::fabs(value) > most) value = std::trunc(value / 3);
    return value;
  });
}

/// For operands of one shape, keeps each pair whose result fits. Otherwise it keeps to `safe`.
template <class Result>
void keep_pairs_fitting(Sketch& sketch, double safe, Result result) {
  const Slot& a = sketch.inputs[0];
  const Slot& b = sketch.inputs[1];
  if (a.type != b.type) return shrink(a, safe), shrink(b, safe);
  const NumberFormat format = format_of(a.type.dtype);
  change_each(b, [&](double value, Index i) {
    const auto fits = [&](double exact) {
      // At 2^63 a double may have been rounded.
      return format.lowest <= exact && exact <= format.highest && std::fabs(exact) < 0x1p63;
    };
    while (value != 0 && !fits(result(number_at(a, i), value))) value = std::trunc(value / 3);
    return value;
  });
}

void keep_scaling_predictable(Sketch& sketch) {
  const Attributes& mode = sketch.attributes;
  const Slot& input = sketch["input"];
  const double zero_point = number_at(sketch["input_zp"], 0, mode.input_unsigned);
  const std::vector<double> shifts = numbers_of(sketch["shift"]);
  fill_with(input, [&](Index i) {
    const auto shift = static_cast<int>(shifts[i % shifts.size()]);
    const double half = std::ldexp(1, mode.scale32 ? shift - 1 : shift + 15);
    return zero_point +
           std::clamp(number_at(input, i, mode.input_unsigned) - zero_point, -half, half - 1);
  });
}

void keep_integers_predictable(Sketch& sketch) {
  const Slot& first = sketch.inputs.front();
  const NumberFormat format = format_of(first.type.dtype);
  // Beside 2^63, the nearest doubles are 1024 away.
  const double above_lowest = std::max(format.lowest + 1, std::nextafter(-0x1p63, 0));
  const double highest = std::min(format.highest, std::nextafter(0x1p63, 0));
  const double half = std::floor(highest / 2);
  switch (sketch.op) {
    case Op::ADD: return keep_pairs_fitting(sketch, half, std::plus<>());
    case Op::SUB: return keep_pairs_fitting(sketch, half, std::minus<>());
    case Op::MUL:
      if (const auto shift = static_cast<int>(number_at(sketch["shift"], 0)); shift > 0) {
        keep_pairs_fitting(sketch, std::ldexp(1, 15 + shift / 2), [&](double a, double b) {
          return std::fabs(std::ldexp(a * b, -shift)) + 1;
        });
      }
      return;
    case Op::INTDIV:
      change_each(sketch.inputs[1], [](double value, Index) { return value == 0 ? 3 : value; });
      return limit(first, above_lowest, format.highest);
    case Op::ABS:
    case Op::NEGATE:
      if (bit_width(first.type.dtype) >= 32) limit(first, above_lowest, format.highest);
      return;
    case Op::REDUCE_SUM:
      return shrink(first, (first.type.dtype == DType::Int64 ? half : highest) /
                               static_cast<double>(first.type.shape[sketch.attributes.axis]));
    case Op::TABLE:
      if (first.type.dtype != DType::Int16) return;
      return change_each(sketch["table"], [&](double value, Index i) {
        const double before = i == 0 ? value : number_at(sketch["table"], i - 1);
        return before + std::clamp(value - before, format.lowest, format.highest);
      });
    case Op::RESCALE: return keep_scaling_predictable(sketch);
    case Op::COND_IF:
    case Op::WHILE_LOOP: return shrink(sketch.inputs[1], 1 << 30);
    default: break;
  }
  if (sketch.has_rule("shift_within_width")) {
    const auto width = static_cast<unsigned>(bit_width(first.type.dtype));
    change_each(sketch.inputs[1], [&](double value, Index) {
      return static_cast<Index>(std::min(value, highest) /
                                (width == 64 && std::fabs(value) > 0x1p53 ? 2048 : 1)) &
             (width - 1);
    });
  }
  if (const Slot* bias = sketch.find("bias"))
    shrink(*bias, format_of(bias->type.dtype).highest / 2);
}

}  // namespace

void keep_parameter_legal(const Sketch& sketch, const Slot& input) {
  if (input.name.ends_with("_zp") && input.type.dtype != DType::Int8) limit(input, 0, 0);
  if (input.name == "multiplier") limit(input, 0, format_of(input.type.dtype).highest);
  if (input.name == "shift" && sketch.op == Op::RESCALE) limit(input, 2, 62);
  if (input.name == "shift" && sketch.op == Op::MUL)
    limit(input, 0, sketch.dtype() == DType::Int32 ? 63 : 0);
}

void keep_predictable(Sketch& sketch) {
  if (sketch.inputs.empty()) return;
  if (!is_floating_point(sketch.dtype())) return keep_integers_predictable(sketch);

  if (sketch.op == Op::POW) {
    const auto finite = [](double value) { return std::isfinite(value) ? value : 1.5; };
    const Slot& base = sketch.inputs[0];
    const Slot& exponent = sketch.inputs[1];
    change_each(exponent, [&](double value, Index) { return finite(value); });
    change_each(base, [&](double value, Index i) {
      const bool may_be_zero = base.type == exponent.type && number_at(exponent, i) > 0;
      return value == 0 && !may_be_zero ? 2 : std::fabs(finite(value));
    });
  }
  const auto is_integer = [](DType dtype) {
    return !is_floating_point(dtype) && dtype != DType::Bool;
  };
  if (sketch.op == Op::CAST && is_integer(sketch.outputs[0].type.dtype)) {
    change_each(sketch.inputs[0],
                [](double value, Index) { return std::isnan(value) ? 0 : value; });
  }
}

void keep_unambiguous(Sketch& sketch) {
  const Accuracy::Mode mode = sketch.accuracy().mode;
  const bool is_transform = sketch.has_rule("size_is_power_of_two");
  // Among zeros, a local bound can rest on sin(pi) alone, which no fp32 weight comes close to.
  if (is_transform) sketch.attributes.local_bound = false;
  for (const Slot* slot : data_of(sketch)) {
    const DType dtype = slot->type.dtype;
    if (dtype == DType::Fp8UE8M0 && mode == Accuracy::dot_product) limit(*slot, 0.25, 4);
    if (!is_floating_point(dtype) || dtype == DType::Fp8UE8M0 ||
        (is_block_scaled(dtype) && mode != Accuracy::dot_product))
      continue;
    flush_subnormals(*slot);
    change_each(*slot, [&](double value, Index) {
      const double magnitude = std::fabs(value);
      if (!std::isfinite(value)) {
        // An infinity times a weight of almost zero is anything. So is one relative to itself.
        const bool is_unclear = is_transform || mode == Accuracy::max_relative;
        return is_unclear ? 1 : value;
      }
      // A device may multiply by 1 / count, and then a sum that cancels has either sign.
      if (sketch.op == Op::AVG_POOL2D || sketch.op == Op::AVG_POOL2D_ADAPTIVE) value = magnitude;
      // Whether a step on the way overflows or underflows depends on the order of the steps.
      if (mode == Accuracy::dot_product) return std::clamp(std::trunc(value), -2.0, 2.0);
      if (mode == Accuracy::reduce_product && value != 0)
        return std::copysign(std::clamp(magnitude, 0.75, 1.25), value);
      return value;
    });
  }
}

void flush_subnormals(const Tensor& tensor) {
  const NumberFormat format = format_of(tensor.type.dtype);
  if (!format.may_flush) return;
  change_each(tensor, [&](double value, Index) {
    return std::fabs(value) < format.normal_min ? std::copysign(0.0, value) : value;
  });
}

}  // namespace tosaref
