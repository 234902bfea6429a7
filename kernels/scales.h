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

  /// Below int48, every multiplier is given as a 32-bit one. For a value beyond what that allows,
  /// a kernel declines.
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> shifts;
  std::int32_t input_zp = 0;
  std::int32_t output_zp = 0;
  std::int32_t low = 0;
  std::int32_t high = 0;
};

}  // namespace tosaref::kernels
