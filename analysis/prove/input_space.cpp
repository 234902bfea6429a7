#include "analysis/prove/input_space.h"

#include "quant/number_format.h"
#include "quant/special_values.h"
#include "quant/tensor_values.h"

namespace tosaref {

InputSpace::InputSpace(const Region& main, std::vector<Interval> ranges)
    : ranges_(std::move(ranges)) {
  for (const Value* input : values_of(main, main.inputs)) types_.push_back(input->type);
  constexpr Index most_constants = 64;
  for (const Value& value : main.values) {
    if (!value.data.empty() && value.type.shape.checked_count() == 1 &&
        is_supported(value.type.dtype) && std::ssize(constants_[value.type.dtype]) < most_constants)
      constants_[value.type.dtype].push_back(number_at(value.data.data(), value.type.dtype, 0));
  }
}

Interval InputSpace::ends(Index input) const {
  const NumberFormat format = format_of(types_[input].dtype);
  const Interval& given = ranges_[input];
  return given.is_single() ? given : clipped(given, {format.lowest, format.highest});
}

Tensor InputSpace::picked(Index input, Pick pick, Random& random) const {
  const Interval ends = this->ends(input);
  const bool is_float = is_floating_point(types_[input].dtype);
  const double near_zero = std::clamp(0.0, ends.least, ends.most);
  std::vector<double> specials{ends.least, ends.most};
  for (const double each : special_values(value_type(types_[input].dtype))) {
    if (ranges_[input].has(each)) specials.push_back(each);
  }
  double same = random.pick(specials);
  // A comparison with one of the graph's own numbers may be what opens the way.
  const auto own = constants_.find(types_[input].dtype);
  if (own != constants_.end() && !own->second.empty() && random.one_in(2)) {
    const double constant = random.pick(own->second);
    if (ranges_[input].has(constant)) specials.push_back(same = constant);
  }
  const Tensor tensor = Tensor::allocate(types_[input]);
  fill_with(tensor, [&](Index /*element*/) {
    switch (pick) {
      case Pick::least: return ends.least;
      case Pick::most: return ends.most;
      case Pick::near_zero: return near_zero;
      case Pick::either_end: return random.one_in(2) ? ends.least : ends.most;
      case Pick::special: return random.pick(specials);
      case Pick::same_special: return same;
      case Pick::anything: break;
    }
    if (is_float && ends.magnitude() > 0x1p24) return near(input, near_zero, random);
    const double number = random.uniform(ends.least, ends.most);
    return is_float ? number : std::rint(number);
  });
  return tensor;
}

std::vector<Tensor> InputSpace::picked(Pick pick, Random& random) const {
  std::vector<Tensor> tensors;
  for (Index i : range(std::ssize(types_))) tensors.push_back(picked(i, pick, random));
  return tensors;
}

double InputSpace::near(Index input, double value, Random& random) const {
  const Interval ends = this->ends(input);
  if (!std::isfinite(value) || ends.is_single()) return ends.least;
  const bool is_float = is_floating_point(types_[input].dtype);
  const int largest = std::ilogb(ends.most - ends.least);
  const int smallest = is_float ? std::min(largest, value == 0 ? 0 : std::ilogb(value)) - 24 : 0;
  const double step = std::ldexp(1, static_cast<int>(random.between(smallest, largest + 1)));
  return std::clamp(random.one_in(2) ? value + step : value - step, ends.least, ends.most);
}

std::vector<double> InputSpace::all_values(Index input) const {
  constexpr Index most_values = 1 << 22;
  const DType dtype = types_[input].dtype;
  const Interval& allowed = ranges_[input];
  std::vector<double> values;
  if (!is_floating_point(dtype)) {
    if (allowed.most - allowed.least >= most_values || allowed.magnitude() >= 0x1p53) return {};
    for (Index i : range(static_cast<Index>(allowed.most - allowed.least) + 1))
      values.push_back(allowed.least + static_cast<double>(i));
  } else if (!is_block_scaled(dtype) && bit_width(dtype) <= 16) {
    for (Index bits : range(Index{1} << bit_width(dtype))) {
      const double value = number_at(reinterpret_cast<const std::byte*>(&bits), dtype, 0);
      if (allowed.has(value)) values.push_back(value);
    }
  } else if (!is_block_scaled(dtype) && allowed.is_single()) {
    values = allowed.has(0) ? std::vector{0.0, -0.0} : std::vector{allowed.least};
  }
  return values;
}

bool InputSpace::has(std::span<const Tensor> inputs) const {
  for (Index i : range(std::ssize(inputs))) {
    for (Index element : range(inputs[i].type.shape.count())) {
      if (!ranges_[i].has(number_at(inputs[i], element))) return false;
    }
  }
  return true;
}

}  // namespace tosaref
