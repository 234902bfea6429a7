// Asks the judge about one operator's tensor, and says what a report needs of its answer.
#pragma once

#include "verif/allowance.h"
#include "verif/noise.h"
#include "verif/requirement.h"

namespace tosaref {

struct Assessment {
  Assessment(const Judgement& judgement);

  bool passes;
  std::vector<bool> fails;  ///< by element
  std::string text;         ///< the worst elements
};

/// The channel of the element at which the two differ most.
Index worst_channel(const Tensor& found, const Tensor& ours);

/// By the operator's requirement. In a large product, a few channels that fail are proof enough,
/// and `fails` then has all that differ.
Assessment assess(const LoneOperator& lone, const std::vector<Tensor>& found,
                  const std::vector<Tensor>& ours, Index output, const StockTerms& terms);

/// What rounding alone explains in an inexact operator's result. That is far less than a sum's
/// bound.
Allowance rounding_in(const LoneOperator& lone, const std::vector<Tensor>& ours, Index output);

/// For a result that is legal: what shows that its errors are not those of rounding. Empty if
/// nothing does.
std::vector<std::string> systematic_errors(const LoneOperator& lone, const Tensor& found,
                                           const std::vector<Tensor>& ours, Index output);

}  // namespace tosaref
