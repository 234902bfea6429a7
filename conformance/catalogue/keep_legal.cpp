#include "conformance/catalogue/keep_legal.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "conformance/catalogue/fill.h"
#include "ops/decode.h"
#include "quant/flushing.h"
#include "quant/maths.h"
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

/// Without a shift, a product wraps.
void keep_shifted_products_fitting(Sketch& sketch) {
  const auto shift = static_cast<int>(number_at(sketch[Role::shift], 0));
  if (shift <= 0) return;
  keep_pairs_fitting(sketch, std::ldexp(1, 15 + shift / 2),
                     [&](double a, double b) { return std::fabs(std::ldexp(a * b, -shift)) + 1; });
}

void keep_scaling_predictable(Sketch& sketch) {
  const Rescale mode = sketch.ask(rescale_of);
  const Slot& input = sketch[Role::data];
  const auto zero_point = static_cast<double>(mode.input_zp);
  fill_with(input, [&](Index i) {
    const int shift = mode.channels[i % mode.channels.size()].shift;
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
  if (sketch.is(Family::control)) return shrink(sketch.inputs[1], 1 << 30);
  if (sketch.is(Family::reduction) && sketch.is(Operation::add)) {
    return shrink(first, (first.type.dtype == DType::Int64 ? half : highest) /
                             static_cast<double>(sketch.ask(dot_product_length)));
  }
  if (const Slot* bias = sketch.find(Role::bias))
    shrink(*bias, format_of(bias->type.dtype).highest / 2);
  if (!sketch.is(Family::elementwise)) return;

  switch (sketch.definition().operation) {
    case Operation::add: return keep_pairs_fitting(sketch, half, std::plus<>());
    case Operation::subtract: return keep_pairs_fitting(sketch, half, std::minus<>());
    case Operation::multiply: return keep_shifted_products_fitting(sketch);
    case Operation::rescale: return keep_scaling_predictable(sketch);
    case Operation::divide:
    case Operation::absolute:
    case Operation::negate:
      if (bit_width(first.type.dtype) >= 32) limit(first, above_lowest, format.highest);
      return;
    default: break;
  }
  if (const Slot* table = sketch.find(Role::table);
      table != nullptr && first.type.dtype == DType::Int16) {
    change_each(*table, [&](double value, Index i) {
      const double before = i == 0 ? value : number_at(*table, i - 1);
      return before + std::clamp(value - before, format.lowest, format.highest);
    });
  }
  if (const Slot* amounts = sketch.find(Role::shift_amount)) {
    // The low bits stay varied, where clipping would leave only the two ends.
    const auto most = static_cast<Index>(sketch.legal_values(amounts - sketch.inputs.data()).most);
    change_each(*amounts, [&](double value, Index) {
      return static_cast<Index>(std::min(value, highest) / (std::fabs(value) > 0x1p53 ? 2048 : 1)) &
             most;
    });
  }
}

/// A power's REQUIREs tie its two inputs together.
void keep_powers_predictable(Sketch& sketch) {
  const auto finite = [](double value) { return std::isfinite(value) ? value : 1.5; };
  const Slot& base = sketch.inputs[0];
  const Slot& exponent = sketch.inputs[1];
  change_each(exponent, [&](double value, Index) { return finite(value); });
  change_each(base, [&](double value, Index i) {
    const bool may_be_zero = base.type == exponent.type && number_at(exponent, i) > 0;
    return value == 0 && !may_be_zero ? 2 : std::fabs(finite(value));
  });
}

}  // namespace

void keep_parameters_legal(const Sketch& sketch) {
  for (Index i : range(std::ssize(sketch.inputs))) {
    const LegalValues legal = sketch.legal_values(i);
    const bool is_limited = std::isfinite(legal.least) || std::isfinite(legal.most);
    if (is_limited &&
        argument_at(sketch.definition().inputs, i, std::ssize(sketch.inputs)).is_constant)
      limit(sketch.inputs[i], legal.least, legal.most);
  }
}

void keep_predictable(Sketch& sketch) {
  if (sketch.inputs.empty() || sketch.is(Family::shape)) return;
  if (sketch.is(Operation::power)) return keep_powers_predictable(sketch);
  for (Index i : range(std::ssize(sketch.inputs))) {
    const Slot& input = sketch.inputs[i];
    const LegalValues legal = sketch.legal_values(i);
    if (!legal.allows_zero)
      change_each(input, [](double value, Index) { return value == 0 ? 3 : value; });
    if (!legal.allows_nan && is_floating_point(input.type.dtype))
      change_each(input, [](double value, Index) { return std::isnan(value) ? 0 : value; });
  }
  if (!is_floating_point(sketch.dtype())) keep_integers_predictable(sketch);
}

void keep_unambiguous(Sketch& sketch) { keep_unambiguous(sketch, sketch.accuracy().mode); }

void keep_unambiguous(Sketch& sketch, Accuracy::Mode mode) {
  const bool is_transform = sketch.is(Family::transform);
  // With mostly zeros as inputs, a local bound can be as small as fp64's sin(pi). No fp32 device
  // meets that.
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
        // An infinity has no fair check in a transform, whose weights can be almost zero, nor under
        // a tolerance that is relative to the largest input.
        const bool is_unclear = is_transform || mode == Accuracy::max_relative;
        return is_unclear ? 1 : value;
      }
      // A device may multiply by 1 / count, and then a sum that cancels has either sign.
      if (sketch.is(Operation::mean)) value = magnitude;
      // Whether a step on the way overflows or underflows depends on the order of the steps.
      if (mode == Accuracy::dot_product) return std::clamp(std::trunc(value), -2.0, 2.0);
      if (mode == Accuracy::reduce_product && value != 0)
        return std::copysign(std::clamp(magnitude, 0.75, 1.25), value);
      return value;
    });
  }
}

void keep_impulses(const Sketch& sketch) {
  for (const Tensor& part : sketch.inputs) {
    const Index plane = part.type.shape.count(1, part.type.shape.rank());
    change_each(part, [&](double value, Index i) { return i % plane == 0 ? value : 0; });
  }
}

void keep_products_normal(Sketch& sketch) {
  const Slot& input = sketch.inputs.front();
  const NumberFormat format = format_of(input.type.dtype);
  const Shape& shape = input.type.shape;
  const Index length = shape[sketch.attributes.axis];
  const Index stride = shape.count(sketch.attributes.axis + 1, shape.rank());
  for (Index line : range(shape.count() / length)) {
    const auto offset_of = [&](Index i) {
      return (line / stride * length + i) * stride + line % stride;
    };
    // As powers of two: how far the small factors can take a partial product, and the large ones.
    double lowest = 0;
    double highest = 0;
    for (Index i : range(length)) {
      const double factor = number_at(input, offset_of(i));
      if (!std::isnormal(factor)) continue;
      const double exponent = maths::log(std::fabs(factor)) / std::numbers::ln2;
      (exponent < 0 ? lowest : highest) += exponent;
    }
    const double excess = std::max(lowest / (std::ilogb(format.normal_min) + 1),
                                   highest / std::ilogb(format.highest));
    for (Index i : range(excess > 1 ? length : 0)) {
      const double factor = number_at(input, offset_of(i));
      store_number(input, offset_of(i),
                   std::copysign(maths::pow(std::fabs(factor), 1 / excess), factor));
    }
  }
}

}  // namespace tosaref
