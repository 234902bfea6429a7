#pragma once

// Tries the usual mistakes on the operators behind a tensor that diverges.

#include "debug/recording.h"

namespace tosaref {

struct Cause {
  std::string text;
  /// The one operator that makes the mistake, if there are several suspects and it is only one.
  std::optional<Index> event;
};

struct Suspects {
  const Subject& subject;
  /// In run order. The last gives the tensor, as its first result.
  std::vector<const Recorded*> events;
  /// Whether the device's tensor could be this one.
  std::function<bool(const Tensor&)> matches;
  Tensor found;  ///< the device's
};

/// Each mistake that gives the device's whole tensor.
std::vector<Cause> prove_causes(const Suspects& suspects);

}  // namespace tosaref
