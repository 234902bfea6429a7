#pragma once

#include <cstdint>
#include <vector>

#include "kernels/kernel.h"

namespace tosaref::kernels {

/// A RESCALE's constants, as the vector code takes them.
struct Scales {
  Scales() = default;
  /// A single scale is repeated `count` times.
  Scales(const Rescale& rescale, DType input, Index count);

  /// Unless the input is int48, a 16-bit multiplier and its shift are raised by 16 bits where the
  /// shift stays within 62. A kernel declines a value that apply_scale_32 would then not allow.
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> shifts;
  std::int32_t input_zp = 0;
  std::int32_t output_zp = 0;
  std::int32_t low = 0;
  std::int32_t high = 0;
};

}  // namespace tosaref::kernels
