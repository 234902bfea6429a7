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

  /// The part of an element's change that is not its last rounding.
  [[nodiscard]] double size_at(Index output, Index offset) const {
    const std::vector<float>& sizes = sizes_[output];
    return sizes.empty() ? 0 : sizes[sizes.size() == 1 ? 0 : offset];
  }

 private:
  /// By result and element. One entry stands for all, and none means that the result stays.
  std::vector<std::vector<float>> sizes_;
};

}  // namespace tosaref
