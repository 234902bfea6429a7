// A maximum, a minimum or a clamp may give either zero. An operator that keeps a zero's sign must
// then be judged for the zeros that the device had.
#pragma once

#include "reference_model/lone_operator.h"

namespace tosaref {

bool may_give_either_zero(const Operator& definition);

/// Whether its requirement tells the zeros of its first input apart.
bool heeds_sign_of_zero(const LoneOperator& lone);

/// The first input of such an operator, with the other zero wherever that gives `result`.
Tensor input_with_zeros_for(LoneOperator lone, const Tensor& result);

}  // namespace tosaref
