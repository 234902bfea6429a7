// The specification has no bound for several inexact operators in a row. This is our estimate of
// one.
#pragma once

#include "verif/judgement.h"

namespace tosaref {

/// How far a legal device may be from a tensor.
class Allowance {
 public:
  /// Each sample is a legal value of the tensor, such as what it becomes under Noise in its
  /// operator or those before it.
  Allowance(const Tensor& centre, const std::vector<Tensor>& samples);

  [[nodiscard]] Judgement judge(const Tensor& found, const Tensor& expected) const;
  /// Lowers the limit of one element.
  void cap(Index offset, double most) { limits_[offset] = std::min(limits_[offset], most); }
  [[nodiscard]] double limit(Index offset) const { return limits_[offset]; }
  /// For an element of the usual magnitude.
  [[nodiscard]] double typical() const { return typical_; }

 private:
  std::vector<double> limits_;  ///< by element
  double typical_ = 0;
  /// For the sum over the elements of error / limit, which one bias in all of them would exceed.
  double total_limit_ = 0;
};

}  // namespace tosaref
