#pragma once

// The usual mistakes in implementing an operator.

#include <optional>
#include <span>

#include "reference_model/lone_operator.h"

namespace tosaref {

struct Mistake {
  /// Completes a report on a device's tensor, such as "equal under DOUBLE_ROUND".
  std::string_view cause;
  /// The operator's first result with that mistake, or nothing if it cannot be made there. It may
  /// change `lone`, but not the memory of its tensors. It may throw a Failure.
  std::optional<Tensor> (*make)(LoneOperator& lone);
  /// A device can make it in every operator, and still give plausible results.
  bool is_often_everywhere = false;
  /// Which of a product's weights and biases an output channel then depends on.
  enum Reach { its_own, weights_with_channels_last, any_channel } reach = its_own;
};

std::span<const Mistake> usual_mistakes();

}  // namespace tosaref
