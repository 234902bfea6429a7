#include "conformance/catalogue/fill.h"

#include <algorithm>
#include <cmath>

#include "conformance/data/dot_product.h"
#include "core/planes.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The tensors whose values are free, as opposed to those that draw() has chosen.
std::vector<Slot*> data_of(Sketch& sketch) {
  std::vector<Slot*> slots;
  if (sketch.op == Op::CONST) slots.push_back(&sketch.outputs.front());
  for (Slot& input : std::span(sketch.inputs).subspan(sketch.subgraphs.empty() ? 0 : 1)) {
    const std::string_view name = input.name;
    const bool is_parameter = name.ends_with("_zp") || name == "multiplier" || name == "shift" ||
                              name == "indices" || is_fixed_parameter(input);
    if (!is_parameter) slots.push_back(&input);
  }
  return slots;
}

double random_value(DType dtype, const NumberFormat& format, Random& random) {
  if (is_floating_point(dtype)) {
    const auto exponent = static_cast<int>(random.between(-3, 3));
    if (dtype == DType::Fp8UE8M0) return std::ldexp(1, exponent);
    // fp4 and fp6 have little range to spare.
    return random.uniform(-1, 1) *
           (format.has_nan || is_block_scaled(dtype) ? std::ldexp(1, exponent) : format.highest);
  }
  const Index value =
      random.between(static_cast<Index>(format.lowest),
                     bit_width(dtype) == 64 ? INT64_MAX : static_cast<Index>(format.highest));
  // Some are small, or a wide type would hardly ever have leading zeros.
  const bool shrinks = bit_width(dtype) > 8 && random.one_in(4);
  return static_cast<double>(shrinks ? value >> random.between(0, bit_width(dtype) - 1) : value);
}

/// Every value of the type, under scales from both ends and from the middle.
void fill_special_blocks(const Tensor& tensor, Random& random) {
  const auto [values, scales] = split_planes(tensor);
  const std::vector<double> edges = special_values(DType::Fp8UE8M0);
  fill_with(scales, [&](Index) { return random.pick(edges); });
  for (std::byte& each : values.data.bytes())
    each = static_cast<std::byte>(random.next() >> (64 - bit_width(tensor.type.dtype)));
  std::ranges::copy(join_planes({values, scales}).data.bytes(), tensor.data.data());
}

void fill_special(Sketch& sketch, Random& random) {
  // One value that is not finite spoils a block, so each block has fractions of just one of them.
  const bool makes_blocks =
      sketch.last_axis_step() == block_size && sketch.accuracy().mode == Accuracy::ulps;
  const bool is_elementwise =
      std::ranges::all_of(data_of(sketch),
                          [&](const Slot* slot) {
                            return sketch.outputs.empty() ||
                                   slot->type.shape == sketch.outputs[0].type.shape;
                          }) &&
      !sketch.has_rule("bias_length") && !sketch.has_rule("shapes_match");
  Index period = 1;
  for (const Slot* slot : data_of(sketch)) {
    if (is_block_scaled(slot->type.dtype)) {
      fill_special_blocks(*slot, random);
      continue;
    }
    const std::vector<double> values = special_values(slot->type.dtype);
    const NumberFormat format = format_of(slot->type.dtype);
    fill_with(*slot, [&](Index i) {
      if (makes_blocks)
        return std::ldexp(values[i / block_size % values.size()],
                          -static_cast<int>(i % block_size) / 2);
      if (is_elementwise) return values[i / period % values.size()];
      return random.one_in(4) ? random.pick(values)
                              : random_value(slot->type.dtype, format, random);
    });
    period *= std::ssize(values);
  }
}

void fill_ties(Sketch& sketch, Random& random) {
  // Half an ULP of the narrower type: added to 1, or to an odd neighbour of 1, it makes a tie.
  const DType output = sketch.outputs.empty() ? sketch.dtype() : sketch.outputs[0].type.dtype;
  const double half_ulp = is_floating_point(output) ? format_of(output).ulp(1) / 2 : 0.5;
  for (const Slot* slot : data_of(sketch)) {
    const DType dtype = slot->type.dtype;
    const NumberFormat format = format_of(dtype);
    fill_with(*slot, [&](Index) {
      const auto steps = static_cast<double>(random.between(-40, 40));
      if (is_floating_point(dtype)) return random.pick({-1.0, 0.0, 1.0}) + steps * half_ulp;
      const double base = is_floating_point(output) ? 1 / half_ulp : 0;
      return std::clamp(base + steps, format.lowest, format.highest);
    });
  }

  // A scale of 1/8, in a form where one rounding and two differ.
  if (sketch.op == Op::RESCALE) {
    const int bits = sketch.attributes.scale32 ? 30 : 14;
    fill_with(sketch["multiplier"], [&](Index) { return 1 << bits; });
    fill_with(sketch["shift"], [&](Index) { return bits + 3; });
  }
  if (sketch.op == Op::MUL && number_at(sketch["shift"], 0) != 0)
    store_number(sketch["shift"], 0, 2);
}

double spread_value(const NumberFormat& input, DType output_type, const std::vector<double>& edges,
                    Random& random) {
  const NumberFormat output = format_of(output_type);
  double value = 0;
  if (random.one_in(4)) {
    value = random.pick(edges);
    const double step = is_floating_point(output_type) ? output.ulp(value) : 1;
    value += step / 4 * static_cast<double>(random.between(-4, 4));
  } else {
    // Half of them where functions bend and narrow types end, and half anywhere.
    const bool is_moderate = random.one_in(2);
    const Index highest = std::ilogb(input.highest);
    const Index lowest = input.normal_min > 0 ? std::ilogb(input.normal_min) : 0;
    const Index exponent =
        is_moderate ? random.between(std::max<Index>(lowest, -26), std::min<Index>(highest, 17))
                    : random.between(lowest, highest);
    const double sign = random.one_in(2) ? 1 : -1;
    value = sign * std::ldexp(random.uniform(1, 2), static_cast<int>(exponent));
  }
  return std::fmin(std::fmax(value, input.lowest), input.highest);
}

/// Replaces each element with change(element, offset).
template <class Change>
void change_each(const Tensor& tensor, Change change) {
  fill_with(tensor, [&](Index i) { return change(number_at(tensor, i), i); });
}

void flush_subnormals(const Tensor& tensor) {
  const NumberFormat format = format_of(tensor.type.dtype);
  if (!format.may_flush) return;
  change_each(tensor, [&](double value, Index) {
    return std::fabs(value) < format.normal_min ? std::copysign(0.0, value) : value;
  });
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

bool is_fixed_parameter(const Slot& input) {
  return input.type.dtype == DType::Size || input.name == "row_count" || input.name == "start" ||
         input.name == "size";
}

void randomise_low_bits(Sketch& sketch, Random& random) {
  for (const Slot* slot : data_of(sketch)) {
    if (slot->type.dtype != DType::Int64) continue;
    for (Index& value : std::span(slot->data.as<Index>(), slot->type.shape.count())) {
      if (value >> 53 != value >> 63) value -= random.between(0, 1023) * (value < 0 ? -1 : 1);
    }
  }
}

void fill(Sketch& sketch, Pattern pattern, Random& random) {
  if (pattern == Pattern::special) return fill_special(sketch, random);
  if (pattern == Pattern::ties) return fill_ties(sketch, random);
  for (const Slot* slot : data_of(sketch)) {
    const DType dtype = slot->type.dtype;
    const NumberFormat format = format_of(dtype);
    // Mostly one sign, so that sums grow.
    const bool is_high = random.one_in(2);
    const DType output = sketch.outputs.empty() ? dtype : sketch.outputs[0].type.dtype;
    const std::vector<double> edges = special_values(output);
    fill_with(*slot, [&](Index) {
      if (pattern == Pattern::random) return random_value(dtype, format, random);
      if (pattern == Pattern::spread) return spread_value(format, output, edges, random);
      if (pattern == Pattern::nans && is_floating_point(dtype)) {
        return random.one_in(5) ? random.pick({-infinity, infinity, -1.0}) : std::nan("");
      }
      return is_high != random.one_in(8) ? format.highest : format.lowest;
    });
  }
}

void fill_data_set(Sketch& sketch, Index set) {
  const Shape& input = sketch.inputs.front().type.shape;
  const Shape& output = sketch.outputs.front().type.shape;
  DotProductData data{.op = sketch.op,
                      .set = set,
                      .output_type = sketch.outputs.front().type.dtype,
                      .kernel = sketch.attributes.kernel,
                      .axis = sketch.attributes.axis};
  if (const Slot* weight = sketch.find("weight")) {
    const Shape& sizes = weight->type.shape;
    const auto first = sizes.begin() + (sketch.op == Op::DEPTHWISE_CONV2D ? 0 : 1);
    data.kernel.assign(first, first + sizes.rank() - 2);
    data.length = sizes.count() / output.back();
  } else if (!data.kernel.empty()) {
    data.length = data.kernel.count();
  } else if (sketch.find("A") != nullptr || sketch.op == Op::REDUCE_SUM) {
    data.length = input[sketch.op == Op::REDUCE_SUM ? data.axis : 2];
  } else {
    data.length = std::ssize(sketch.inputs) * input[1] * input[2];
  }
  std::vector<Slot*> slots = data_of(sketch);
  const bool has_pairs = std::erase_if(slots, [](const Slot* slot) {
                           return slot->type.dtype == DType::Fp8UE8M0;
                         }) > 0;
  for (Index position : range(std::ssize(slots))) {
    Slot& slot = *slots[position];
    data.input_position = position;
    data.other_type = position < 2 && slots.size() > 1 && !has_pairs
                          ? slots[1 - position]->type.dtype
                          : DType::Unknown;
    if (has_pairs && position < 2) {
      const Tensor whole = Tensor::allocate({block_scaled_type(slot.type.dtype), slot.type.shape});
      fill_dot_product(whole, data);
      const auto [values, scales] = split_planes(whole);
      slot.data = values.data;
      sketch.inputs[2 * position + 1].data = scales.data;
    } else {
      fill_dot_product(slot, data);
      flush_subnormals(slot);
    }
  }
}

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

}  // namespace tosaref
