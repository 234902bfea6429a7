// A few output channels of a product with many weights: a sample that is quick to run.
#pragma once

#include "reference_model/lone_operator.h"

namespace tosaref {

struct ChannelSlice {
  /// The same channels of a tensor that has all of them on its last axis.
  [[nodiscard]] Tensor of(const Tensor& whole) const;

  LoneOperator lone;  ///< it shares the whole operator's memory
  Index first;
};

/// The slice that has `channel`. Empty if the operator is small, or a channel's weights do not lie
/// together.
std::optional<ChannelSlice> slice_around(const LoneOperator& lone, Index channel);

}  // namespace tosaref
