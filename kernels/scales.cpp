#include "kernels/scales.h"

#include "kernels/simd/jobs.h"

namespace tosaref::kernels {

Scales::Scales(const Rescale& rescale, DType input, Index count)
    : multipliers(count + simd::most_lanes, 0),
      shifts(count + simd::most_lanes, simd::least_quick_shift),
      input_zp(static_cast<std::int32_t>(rescale.input_zp)),
      output_zp(static_cast<std::int32_t>(rescale.output_zp)),
      low(static_cast<std::int32_t>(rescale.lowest)),
      high(static_cast<std::int32_t>(rescale.highest)) {
  const bool has_one = rescale.channels.size() == 1;
  for (Index c : range(count)) {
    const auto [multiplier, shift] = rescale.channels[has_one ? 0 : c];
    const int extra = !rescale.scale32 && input != DType::Int48 && shift <= 46 ? 16 : 0;
    multipliers[c] = multiplier << extra;
    shifts[c] = shift + extra;
  }
}

}  // namespace tosaref::kernels
