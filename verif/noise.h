// Changes our results of an inexact operator at random, by about as much as a legal device may.
#pragma once

#include "core/random.h"
#include "reference_model/lone_operator.h"

namespace tosaref {

/// Whether the specification fixes the result of an inexact operator, but for ties.
bool is_correctly_rounded(const LoneOperator& lone);

class Noise {
 public:
  /// `results` are ours. This runs the operator precisely, so keep it for several uses.
  Noise(const LoneOperator& lone, const std::vector<Tensor>& results);

  /// The same random numbers and the opposite `gain` give the opposite change.
  void add_to(const std::vector<Tensor>& results, Random& random, double gain = 1) const;

 private:
  /// By result and element: the part that is not the last rounding. One entry stands for all, and
  /// none means that the result stays.
  std::vector<std::vector<float>> sizes_;
};

}  // namespace tosaref
