// Judges one operator's result by the specification's precision requirement for that operator.
#pragma once

#include "reference_model/lone_operator.h"
#include "verif/judgement.h"
#include "verif/stock_terms.h"

namespace tosaref {

/// `results` are the device's, and `ours` are tosaref's for the same inputs. Of the results, only
/// `output` needs data.
Judgement judge_operator(LoneOperator lone, const std::vector<Tensor>& results,
                         const std::vector<Tensor>& ours, Index output,
                         const StockTerms& terms = {});

/// The element of an input of this shape that is broadcast to an output's element.
Index broadcast_offset(const Shape& output, Index offset, const Shape& input);

}  // namespace tosaref
