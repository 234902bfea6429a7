#pragma once

#include <string_view>

#include "core/shape.h"

namespace tosaref {

/// The ranges of arguments that an implementation must support.
struct Level {
  std::string_view name;
  Index max_rank;
  Index max_kernel;
  Index max_stride;
  Index max_scale;
  Index max_log2_size;
  Index max_nesting;
  Index max_tensor_list_size;
  Index max_shape_len;

  /// The largest tensor_size_t.
  [[nodiscard]] constexpr Index max_size() const {
    return static_cast<Index>((std::uint64_t{1} << max_log2_size) - 1);
  }
};

inline constexpr Level level_8k{
    .name = "EIGHTK",
    .max_rank = 6,
    .max_kernel = 8192,
    .max_stride = 8192,
    .max_scale = 256,
    .max_log2_size = 31,
    .max_nesting = 6,
    .max_tensor_list_size = 64,
    .max_shape_len = 16,
};

inline constexpr Level level_none{
    .name = "NONE",
    .max_rank = 32,
    .max_kernel = 2147483647,
    .max_stride = 2147483647,
    .max_scale = 2048,
    .max_log2_size = 63,
    .max_nesting = 256,
    .max_tensor_list_size = 256,
    .max_shape_len = 64,
};

}  // namespace tosaref
