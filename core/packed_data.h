#pragma once

#include <functional>
#include <mutex>

#include "core/buffer.h"

namespace tosaref {

/// The elements of a large constant, as tightly packed as its file has them. In a Tensor they take
/// up to four times the room, so they are expanded only when a run needs them, and only once.
class PackedData {
 public:
  PackedData(Buffer values, Buffer scales, Index count, std::function<Buffer(Range)> expand)
      : values(std::move(values)),
        scales(std::move(scales)),
        count(count),
        expand_(std::move(expand)) {}

  /// Any thread may call it.
  [[nodiscard]] const Buffer& expanded() const {
    const std::lock_guard lock(mutex_);
    if (expanded_.empty()) expanded_ = expand_(range(count));
    return expanded_;
  }

  /// Some of the elements, from a byte's and a block's start. They are not kept.
  [[nodiscard]] Buffer part(Range elements) const { return expand_(elements); }

  const Buffer values;
  const Buffer scales;  ///< of a block-scaled type
  const Index count;    ///< the whole elements among them, without any surplus

 private:
  std::function<Buffer(Range)> expand_;
  mutable std::mutex mutex_;
  mutable Buffer expanded_;
};

}  // namespace tosaref
