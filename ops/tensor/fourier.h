#pragma once

// What FFT2D and RFFT2D share. Both sum in fp64 and round once.

#include <bit>

#include "ops/operator.h"
#include "quant/rotation.h"

namespace tosaref {

inline constexpr Rule size_is_power_of_two{"size_is_power_of_two",
                                           ERROR_IF{"!power_of_two(H) || !power_of_two(W)"},
                                           "a height and a width that are powers of two"};
inline constexpr Rule size_within_level{"size_within_level",
                                        LEVEL_CHECK{"H <= MAX_KERNEL && W <= MAX_KERNEL"},
                                        "a height and a width of at most MAX_KERNEL"};

inline void check_transform_size(Check& op, Index height, Index width) {
  const auto is_power_of_two = [](Index size) { return std::has_single_bit(std::uint64_t(size)); };
  if (!is_power_of_two(height) || !is_power_of_two(width)) {
    op.fail(size_is_power_of_two, "height {} and width {}", height, width);
  }
  if (height > op.level.max_kernel || width > op.level.max_kernel) {
    op.fail(size_within_level, "height {} and width {}, and level {} allows {}", height, width,
            op.level.name, op.level.max_kernel);
  }
}

Accuracy transform_accuracy(const Arguments& op);
void transform_bounds(Call& op, const PreciseRun& precise);

}  // namespace tosaref
