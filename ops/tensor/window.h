#pragma once

// A kernel that slides over an image: the geometry and the rules that pools and convolutions share.

#include <algorithm>

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule window_entry_counts{Verdict::error, "entry_counts",
                                          "4 entries in pad, and 2 in each other shape"};
inline constexpr Rule kernel_positive{Verdict::error, "kernel_positive",
                                      "a kernel size of at least 1"};
inline constexpr Rule stride_positive{Verdict::error, "stride_positive", "a stride of at least 1"};
inline constexpr Rule dilation_positive{Verdict::error, "dilation_positive",
                                        "a dilation of at least 1"};
inline constexpr Rule pad_not_negative{Verdict::error, "pad_not_negative", "padding of 0 or more"};
inline constexpr Rule pad_within_kernel{
    Verdict::error, "pad_within_kernel",
    "padding less than the kernel's size, so that no window is all padding"};
inline constexpr Rule stride_divides{
    Verdict::error, "stride_divides",
    "the last window ends exactly at the padded edge: adjust the padding, or SLICE the input"};
inline constexpr Rule kernel_within_level{
    Verdict::unpredictable, "kernel_within_level",
    "a kernel size, times any dilation, of at most MAX_KERNEL"};
inline constexpr Rule stride_within_level{Verdict::unpredictable, "stride_within_level",
                                          "a stride of at most MAX_STRIDE"};
inline constexpr Rule pad_within_level{Verdict::unpredictable, "pad_within_level",
                                       "padding of at most MAX_KERNEL"};

/// How the kernel moves along one spatial axis.
struct WindowAxis {
  std::string_view name;
  Index kernel;
  Index stride;
  Index pad_before;
  Index pad_after;
  Index dilation;

  /// The input position under kernel position `k`, for output position `o`. It may be in padding.
  [[nodiscard]] Index input_at(Index o, Index k) const {
    return o * stride - pad_before + k * dilation;
  }
};

/// The attributes. Where an operator takes the kernel, the stride, the padding or the dilation as
/// inputs, with those in their place.
Attributes window_attributes(const Arguments& op);

/// Applies window_entry_counts to such inputs, and says whether it holds.
bool check_window_entries(Check& op);

/// A pool that takes its window in that way.
Operator with_window_as_inputs(Operator pool);

/// One axis for each entry of `kernel`.
template <std::size_t Count>
std::array<WindowAxis, Count> window_axes(const Arguments& op,
                                          const std::array<Index, Count>& kernel) {
  const Attributes attributes = window_attributes(op);
  constexpr std::array names{"depth", "height", "width"};
  std::array<WindowAxis, Count> axes{};
  for (std::size_t i = 0; i < Count; ++i) {
    const Shape& pad = attributes.out_pad.empty() ? attributes.pad : attributes.out_pad;
    axes[i] = {.name = names[names.size() - Count + i],
               .kernel = kernel[i],
               .stride = attributes.stride[i],
               .pad_before = pad[2 * i],
               .pad_after = pad[2 * i + 1],
               .dilation = attributes.dilation.empty() ? 1 : attributes.dilation[i]};
  }
  return axes;
}

inline std::array<WindowAxis, 2> pool_axes(const Arguments& op) {
  const Shape kernel = window_attributes(op).kernel;
  return window_axes<2>(op, {kernel[0], kernel[1]});
}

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
