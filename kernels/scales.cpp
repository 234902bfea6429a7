#include "kernels/scales.h"

#include "kernels/simd/jobs.h"

namespace tosaref::kernels {

Scales::Scales(const RegionView& view, const Node& rescale, Index count) {
  const Attributes& mode = rescale.attributes();
  const DType input = view.input(rescale, 0).dtype;
  const bool has_one = view.input(rescale, 1).shape.count() == 1;
  const auto* wide = reinterpret_cast<const std::int32_t*>(view.constant(rescale, 1));
  const auto* narrow = reinterpret_cast<const std::int16_t*>(view.constant(rescale, 1));
  const auto* given_shifts = reinterpret_cast<const std::int8_t*>(view.constant(rescale, 2));
  multipliers.resize(count + simd::most_lanes, 0);
  shifts.resize(count + simd::most_lanes, 32);
  for (Index c : range(count)) {
    const Index given = has_one ? 0 : c;
    const int extra = !mode.scale32 && input != DType::Int48 && given_shifts[given] <= 46 ? 16 : 0;
    multipliers[c] = mode.scale32 ? wide[given] : narrow[given] << extra;
    shifts[c] = given_shifts[given] + extra;
  }

  const int output_bits = bit_width(view.output(rescale).dtype);
  const auto extend = [](std::int32_t value, int bits, bool is_unsigned) {
    return is_unsigned ? value & ((1 << bits) - 1) : value;
  };
  input_zp = extend(view.scalar(rescale, 3), bit_width(input), mode.input_unsigned);
  output_zp = extend(view.scalar(rescale, 4), output_bits, mode.output_unsigned);
  high =
      static_cast<std::int32_t>((Index{1} << (output_bits - (mode.output_unsigned ? 0 : 1))) - 1);
  low = mode.output_unsigned ? 0 : -high - 1;
}

}  // namespace tosaref::kernels
