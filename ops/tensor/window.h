#pragma once

// A kernel that slides over an image: the geometry and the rules that pools and convolutions share.

#include <algorithm>

#include "ops/decode.h"
#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule window_entry_counts{"entry_counts",
                                          SIGNATURE{"length(pad) == 4, and each other length == 2"},
                                          "4 entries in pad, and 2 in each other shape"};
inline constexpr Rule kernel_positive{"kernel_positive", ERROR_IF{"kernel < 1"},
                                      "a kernel size of at least 1"};
inline constexpr Rule stride_positive{"stride_positive", ERROR_IF{"stride < 1"},
                                      "a stride of at least 1"};
inline constexpr Rule dilation_positive{"dilation_positive", ERROR_IF{"dilation < 1"},
                                        "a dilation of at least 1"};
inline constexpr Rule pad_not_negative{"pad_not_negative", ERROR_IF{"pad < 0"},
                                       "padding of 0 or more"};
inline constexpr Rule pad_within_kernel{
    "pad_within_kernel", ERROR_IF{"pad >= kernel"},
    "padding less than the kernel's size, so that no window is all padding"};
inline constexpr Rule stride_divides{
    "stride_divides",
    ERROR_IF{"(IH - 1 + pad_top + pad_bottom - (KH - 1) * dilation) % stride != 0"},
    "the last window ends exactly at the padded edge: adjust the padding, or SLICE the input"};
inline constexpr Rule kernel_within_level{
    "kernel_within_level", LEVEL_CHECK{"dilation * kernel <= MAX_KERNEL"},
    "a kernel size, times any dilation, of at most MAX_KERNEL"};
inline constexpr Rule stride_within_level{
    "stride_within_level", LEVEL_CHECK{"stride <= MAX_STRIDE"}, "a stride of at most MAX_STRIDE"};
inline constexpr Rule pad_within_level{"pad_within_level", LEVEL_CHECK{"pad <= MAX_KERNEL"},
                                       "padding of at most MAX_KERNEL"};

/// Applies window_entry_counts where the window comes as inputs, and says whether it holds.
bool check_window_entries(Check& op);

/// The draft's twin of a pool, which takes its window in that way.
Operator with_window_as_inputs(Operator pool);

/// The input positions under a pool's window at output position `o`, without the padding.
inline Range window(Index o, const WindowAxis& axis, Index input_size) {
  const Index first = axis.input_at(o, 0);
  return range(std::max<Index>(first, 0), std::min(first + axis.kernel, input_size));
}

constexpr bool is_inside(Index position, Index size) { return 0 <= position && position < size; }

/// Applies the level's limits.
void check_window_level(Check& op, const WindowAxis& axis);

/// Applies all the rules of a convolution's axis, and returns the output's size on it.
Index window_output_size(Check& op, const WindowAxis& axis, Index input_size);

/// Applies all the rules of a pool's geometry, and returns its output's shape.
Shapes pooled_shape(Check& op);

}  // namespace tosaref
