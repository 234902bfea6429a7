// The ranges of the elementwise operators whose integers can overflow or wrap. The arithmetic is in
// 128 bits, where neither happens.

#include "analysis/ranges/transfer.h"
#include "quant/scale.h"

namespace tosaref {
namespace {

/// A double holds it, or else it lies between two.
Interval exactly(Int128 integer) {
  const auto nearest = static_cast<double>(integer);
  const auto held = static_cast<Int128>(nearest);
  if (integer > INT64_MAX) return outwards(Interval::only(nearest));
  return {held > integer ? std::nextafter(nearest, -unbounded) : nearest,
          held < integer ? std::nextafter(nearest, unbounded) : nearest};
}

/// The largest int64 is no double, and 2^63 stands for it.
Int128 integer_of(double end) { return end == 0x1p63 ? INT64_MAX : static_cast<Int128>(end); }

/// Of a function that is monotone on each side of zero. It may return nothing for some points.
template <class Function>
Interval extremes(const Interval& a, const Interval& b, Function function) {
  Interval all;
  const std::vector<double> ys = turning_points(b, false);
  for (const double x : turning_points(a, false)) {
    for (const double y : ys) {
      const std::optional<Int128> result = function(integer_of(x), integer_of(y));
      if (result) all |= exactly(*result);
    }
  }
  return all.is_empty() ? Interval{0, 0} : all;
}

Interval plus(const Interval& a, const Interval& b) {
  return exactly(integer_of(a.least) + integer_of(b.least)) |
         exactly(integer_of(a.most) + integer_of(b.most));
}

Interval minus(const Interval& a, const Interval& b) {
  return exactly(integer_of(a.least) - integer_of(b.most)) |
         exactly(integer_of(a.most) - integer_of(b.least));
}

/// What is left of the integers in the type's low bits.
Interval wrapped(const Interval& integers, DType dtype) {
  const Interval whole = whole_range(dtype);
  if (whole.covers(integers)) return integers;
  const double period = std::ldexp(1, bit_width(dtype));
  const double shift = std::floor((integers.least - whole.least) / period) * period;
  const Interval moved{integers.least - shift, integers.most - shift};
  return integers.magnitude() < 0x1p53 && whole.covers(moved) ? moved : whole;
}

Interval extended(const Interval& elements, DType dtype, bool is_unsigned) {
  if (!is_unsigned || elements.least >= 0) return elements;
  const double period = std::ldexp(1, bit_width(dtype));
  return elements.most < 0 ? plus(elements, {period, period}) : Interval{0, period - 1};
}

/// The result must fit the output's type.
Interval checked(Transfer& op, const Interval& result, Index cell) {
  const Interval whole = whole_range(op.output().dtype());
  op.require(Hazard::overflow, "the result", result, whole, cell);
  return clipped(result, whole);
}

Int128 shifted_with_rounding(Int128 value, double shift) {
  const int bits = static_cast<int>(shift);
  return (value + (Int128{1} << (bits - 1))) >> bits;
}

/// a * b / 2^shift, for shifts of at least 1.
Interval scaled_product(const Interval& a, const Interval& b, const Interval& shift) {
  const auto by = [&](double bits) {
    return extremes(a, b, [&](Int128 x, Int128 y) { return shifted_with_rounding(x * y, bits); });
  };
  return shift.is_single() ? by(shift.least) : by(shift.least) | by(shift.most);
}

Ranges multiplied(Transfer& op) {
  const bool is_square = op.node.inputs[0] == op.node.inputs[1];
  op.rule_out(Hazard::overflow);
  return map_cells<3>(op, [&](Interval a, Interval b, const Interval& shift, Index cell) {
    if (is_square && a.least > -0x1p63) a = b = a.absolute();
    Interval result;
    if (shift.has(0)) result = wrapped(extremes(a, b, std::multiplies<>()), op.output().dtype());
    if (shift.most > 0)
      result |= checked(op, scaled_product(a, b, {std::max(shift.least, 1.0), shift.most}), cell);
    return result;
  });
}

Interval scaled_in_32_bits(Transfer& op, const Interval& value, const Interval& multiplier,
                           const Interval& shift, Index cell) {
  const Interval allowed = signed_range(static_cast<int>(shift.least));
  op.require(Hazard::beyond_shift, "input - input_zp", value, allowed, cell);
  if (!shift.is_single()) return signed_range(31) | Interval::only(0x1p30);
  // Only a zero point that is in error can take the value out of int32.
  const Interval legal = clipped(clipped(value, allowed), signed_range(32));
  return extremes(legal, multiplier, [&](Int128 x, Int128 by) -> Int128 {
    return apply_scale_32(static_cast<Int32>(x),
                          {static_cast<Int32>(by), static_cast<int>(shift.least)},
                          op.attributes.rounding_mode);
  });
}

Ranges rescaled(Transfer& op) {
  const Attributes& mode = op.attributes;
  const DType from = op.inputs.front().dtype();
  const DType to = op.output().dtype();
  const Interval input_zp = extended(op.of(Role::input_zero_point)[0], from, mode.input_unsigned);
  const Interval output_zp = extended(op.of(Role::output_zero_point)[0], to, mode.output_unsigned);
  const Interval limits = extended(whole_range(to), to, mode.output_unsigned);
  const Interval int32 = signed_range(32);
  op.rule_out(mode.scale32 ? Hazard::scaled_too_far : Hazard::beyond_shift);
  op.rule_out(Hazard::overflow);

  return map_cells<3>(op, [&](const Interval& input, const Interval& multiplier,
                              const Interval& shift, Index cell) {
    const Interval value = minus(extended(input, from, mode.input_unsigned), input_zp);
    Interval scaled;
    if (mode.scale32) {
      scaled = scaled_in_32_bits(op, value, multiplier, shift, cell);
    } else {
      scaled = scaled_product(value, multiplier, shift);
      op.require(Hazard::scaled_too_far, "the scaled value", scaled, int32, cell);
      scaled = clipped(scaled, int32);
      op.require(Hazard::overflow, "the sum with output_zp", plus(scaled, output_zp), int32, cell);
    }
    if (mode.rounding_mode == Rounding::INEXACT_ROUND) {
      const double error = std::ceil(1 + std::ldexp(scaled.magnitude(), -21));
      scaled = plus(scaled, {-error, error});
    }
    return wrapped(clipped(plus(scaled, output_zp), limits), to);
  });
}

Ranges negated(Transfer& op) {
  const DType dtype = op.output().dtype();
  return map_cells<3>(op, [&](const Interval& value, const Interval& input_zp,
                              const Interval& output_zp, Index cell) {
    const Interval result = minus(output_zp, minus(value, input_zp));
    const Interval accumulator = signed_range(std::max(bit_width(dtype), 32));
    op.require(Hazard::overflow, "the result", result, accumulator, cell);
    return clipped(result, whole_range(dtype));
  });
}

/// An int16 interpolates between two entries, with its low seven bits.
Interval interpolated(Transfer& op, const Ranges& table, const Interval& input, Index cell) {
  const auto entry = [&](Index at) { return table[table.count() > 1 ? at : 0]; };
  const Index first = static_cast<Index>(input.least) + 32768;
  const Index last = static_cast<Index>(input.most) + 32768;
  Interval results;
  Interval slopes;
  for (Index at : range(first >> 7, (last >> 7) + 1)) {
    const Interval below = entry(at);
    const Interval above = entry(at + 1);
    slopes |= minus(above, below);
    for (const Index end : {first, last}) {
      const auto fraction = static_cast<double>(std::clamp<Index>(end - (at << 7), 0, 127));
      results |= {below.least * (128 - fraction) + above.least * fraction,
                  below.most * (128 - fraction) + above.most * fraction};
    }
  }
  op.require(Hazard::steep_table, "the slope", slopes, signed_range(16), cell);
  return results;
}

Ranges looked_up(Transfer& op) {
  const Ranges table = op.of(Role::table);
  op.rule_out(Hazard::steep_table);
  return map_cells<1>(op, [&](const Interval& input, Index cell) {
    if (op.inputs.front().dtype() == DType::Int16) return interpolated(op, table, input, cell);
    if (table.count() == 1) return table[0];
    Interval entries;
    for (Index at : range(static_cast<Index>(input.least), static_cast<Index>(input.most) + 1))
      entries |= table[at + 128];
    return entries;
  });
}

Ranges bitwise(Transfer& op) {
  const Operation operation = op.definition.operation;
  return map_cells<2>(op, [&](const Interval& a, const Interval& b, Index /*cell*/) {
    // No bit above those of the operands can differ from the sign.
    Interval result = signed_range(bits_for(a | b));
    if (a.least >= 0 && b.least >= 0) result.least = 0;
    for (const Interval& mask : {a, b}) {
      if (operation == Operation::bitwise_and && mask.least >= 0)
        result = {0, std::min(result.most, mask.most)};
    }
    if (operation == Operation::bitwise_or) result.least = std::min(a.least, b.least);
    if (operation == Operation::bitwise_or && result.least >= 0)
      result.least = std::max(a.least, b.least);
    return result;
  });
}

}  // namespace

Outcome integer_ranges(Transfer& op) {
  const DType dtype = op.output().dtype();
  const auto fitting = [&](auto function) {
    return map_cells<2>(op, [&](const Interval& a, const Interval& b, Index cell) {
      return checked(op, function(a, b), cell);
    });
  };
  switch (op.definition.operation) {
    case Operation::add: return fitting(plus);
    case Operation::subtract:
      if (op.node.inputs[0] != op.node.inputs[1]) return fitting(minus);
      return fitting([](const Interval&, const Interval&) { return Interval{0, 0}; });
    case Operation::divide:
      return fitting([](const Interval& a, const Interval& b) {
        return extremes(
            a, b, [](Int128 x, Int128 y) { return y == 0 ? std::nullopt : std::optional(x / y); });
      });
    case Operation::absolute:
      return map_cells<1>(op, [&](const Interval& a, Index cell) {
        return checked(op, extremes(a, {0, 0}, [](Int128 x, Int128) { return x < 0 ? -x : x; }),
                       cell);
      });
    case Operation::shift_left:
      return map_cells<2>(op, [&](const Interval& a, const Interval& b, Index /*cell*/) {
        const auto shift = [](Int128 x, Int128 by) { return x * (Int128{1} << by); };
        return wrapped(extremes(a, b, shift), dtype);
      });
    case Operation::cast:
      if (dtype == DType::Bool) return {};
      return map_cells<1>(op, [&](const Interval& a, Index /*cell*/) {
        return wrapped(extended(a, op.inputs.front().dtype(), op.attributes.input_unsigned), dtype);
      });
    case Operation::multiply: return multiplied(op);
    case Operation::negate: return negated(op);
    case Operation::rescale: return rescaled(op);
    case Operation::look_up: return looked_up(op);
    case Operation::bitwise_and:
    case Operation::bitwise_or:
    case Operation::bitwise_xor: return bitwise(op);
    default: return {};
  }
}

}  // namespace tosaref
