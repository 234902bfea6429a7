#pragma once

// What a device may change in an operator's result.

#include "core/random.h"
#include "reference_model/lone_operator.h"
#include "verif/judgement.h"

namespace tosaref {

struct Assessment {
  bool passes = true;
  std::vector<bool> fails;  ///< by element
  std::string text;         ///< the worst elements
};

/// By the specification's rules for a result that must be exact.
Assessment assess_exactly(const Tensor& found, const Tensor& ours);

/// By the specification's requirement for this operator, on the lone's inputs. `ours` is
/// tosaref's result for them.
Assessment assess(const LoneOperator& lone, Index output, const Tensor& found, const Tensor& ours);

/// Whether the specification fixes the result of an inexact operator, but for ties.
bool is_correctly_rounded(const LoneOperator& lone);

/// Changes our results of an inexact operator at random, by about as much as a legal device may.
void disturb(const LoneOperator& lone, const std::vector<Tensor>& results, Random& random);

/// An estimate of how far a legal device may be from our tensor.
class Allowance {
 public:
  /// `disturbed` is what the tensor becomes under disturb(), in its operator or those before it.
  Allowance(const Tensor& ours, const Tensor& disturbed);

  [[nodiscard]] Assessment assess(const Tensor& found, const Tensor& expected) const;
  /// For an element of the usual magnitude.
  [[nodiscard]] double typical() const { return typical_; }

 private:
  std::vector<double> limits_;  ///< by element
  double typical_ = 0;
  /// For the sum over the elements of error / limit, which one bias in all of them would exceed.
  double total_limit_ = 0;
};

}  // namespace tosaref
