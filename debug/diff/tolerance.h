#pragma once

// What a device may change in an operator's result.

#include "conformance/catalogue/sketch.h"
#include "verif/judgement.h"

namespace tosaref {

struct Assessment {
  bool passes = true;
  std::vector<bool> fails;  ///< by element
  std::string text;         ///< the worst elements
};

/// By the specification's requirement for this operator, on the sketch's inputs. `ours` is
/// tosaref's result for them.
Assessment assess(const Sketch& sketch, Index output, const Tensor& found, const Tensor& ours);

/// Each element may be this far from ours. With 0, the specification's rules for exact results
/// hold.
Assessment assess(const Tensor& found, const Tensor& ours, double allowance);

/// Changes our results of an inexact operator at random, by about as much as a legal device may.
void disturb(const Sketch& sketch, const std::vector<Tensor>& results, Random& random);

/// The allowance for a tensor that such changes, in the operators before it, have moved this far.
double allowance_for(const Tensor& disturbed, const Tensor& ours);

}  // namespace tosaref
