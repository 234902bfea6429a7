#include "conformance/catalogue/fill.h"

#include <algorithm>
#include <cmath>

#include "conformance/catalogue/keep_legal.h"
#include "conformance/data/dot_product.h"
#include "core/planes.h"
#include "ops/decode.h"
#include "quant/flushing.h"
#include "quant/number_format.h"
#include "quant/special_values.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

constexpr double infinity = std::numeric_limits<double>::infinity();

double random_value(DType dtype, const NumberFormat& format, Random& random) {
  if (is_floating_point(dtype)) {
    const auto exponent = static_cast<int>(random.between(-3, 3));
    if (dtype == DType::Fp8UE8M0) return std::ldexp(1, exponent);
    // fp4 and fp6 have so few values that the whole range is used.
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
  // One infinity or NaN makes a whole block NaN. So each block holds one special value, times
  // powers of two.
  const bool makes_blocks =
      sketch.last_axis_step() == block_size && sketch.accuracy().mode == Accuracy::ulps;
  const auto has_result_shape = [&](const Slot* slot) {
    return sketch.outputs.empty() || slot->type.shape == sketch.outputs[0].type.shape;
  };
  const bool mixes_positions = sketch.is(Family::product) || sketch.is(Family::indexed) ||
                               (sketch.is(Family::movement) && sketch.definition().takes_list());
  const bool is_elementwise =
      !mixes_positions && std::ranges::all_of(data_of(sketch), has_result_shape);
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
  if (sketch.is(Operation::rescale)) {
    const int bits = sketch.attributes.scale32 ? 30 : 14;
    fill_with(sketch["multiplier"], [&](Index) { return 1 << bits; });
    fill_with(sketch["shift"], [&](Index) { return bits + 3; });
  } else if (const Slot* shift = sketch.find(Role::shift);
             shift != nullptr && number_at(*shift, 0) != 0) {
    store_number(*shift, 0, 2);
  }
}

void fill_needles(const Sketch& sketch) {
  const Slot& input = sketch.inputs.front();
  const Shape& shape = input.type.shape;
  const NumberFormat format = format_of(input.type.dtype);
  const Index length = shape[sketch.attributes.axis];
  const Index stride = shape.count(sketch.attributes.axis + 1, shape.rank());
  fill_with(input, [&](Index i) {
    const Index line = i / (length * stride) * stride + i % stride;
    const bool is_needle = i / stride % length == line / 2 % (length + 1);
    return is_needle == (line % 2 == 0) ? format.highest : format.lowest;
  });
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
    // Half have small exponents, where functions curve and narrow types overflow. The rest span the
    // whole range.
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

}  // namespace

bool is_fixed_parameter(const Slot& input) {
  return input.type.dtype == DType::Size || decides_shape(input.role);
}

std::vector<Slot*> data_of(Sketch& sketch) {
  std::vector<Slot*> slots;
  if (sketch.is(Family::constant) && sketch.dtype() != DType::Size)
    slots.push_back(&sketch.outputs.front());
  for (Slot& input : std::span(sketch.inputs).subspan(sketch.subgraphs.empty() ? 0 : 1)) {
    if (!is_parameter(input.role) && !is_fixed_parameter(input)) slots.push_back(&input);
  }
  return slots;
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
  if (pattern == Pattern::needles) return fill_needles(sketch);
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
  DotProductData data{
      .op = sketch.op,
      .set = set,
      .length = sketch.ask(dot_product_length),
      .output_type = sketch.outputs.front().type.dtype,
      .kernel = sketch.definition().has_window() ? sketch.ask(window_of).kernel() : Shape{},
      .axis = sketch.attributes.axis};

  std::vector<Slot*> slots = data_of(sketch);
  const bool has_pairs =
      std::erase_if(slots, [](const Slot* slot) { return slot->role == Role::scale; }) > 0;
  for (Index position : range(std::ssize(slots))) {
    Slot& slot = *slots[position];
    data.input_position = position;
    data.other_type = position < 2 && slots.size() > 1 && !has_pairs
                          ? slots[1 - position]->type.dtype
                          : DType::Unknown;
    if (slot.role == Role::bias && !has_pairs) {
      data.operand_type = slots[0]->type.dtype;
      data.other_type = slots[1]->type.dtype;
    }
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

}  // namespace tosaref
