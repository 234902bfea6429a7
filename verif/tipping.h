// An operator *tips* if a small change in a float input can make its result jump: a cast to an
// integer, FLOOR, a comparison, ARGMAX. INEXACT_ROUND tips on its own.
#pragma once

#include "verif/allowance.h"
#include "verif/noise.h"

namespace tosaref {

/// Whether the operator's result jumps as its float inputs move.
bool can_tip(const Operator& definition, DType result);

/// How far an operator's inputs may be off.
struct Leeway {
  std::vector<Allowance> allowances;  ///< for each float input
  /// By element of the result: whether loud noise has changed it. The allowances cannot tell that a
  /// value is clamped, or that two move together.
  std::vector<bool> can_move;
};

struct Tipped {
  Tensor result;
  Index ways;  ///< the most values that one element can take; 1 if none can tip
};

/// One of the results that the operator can give while each input stays within its allowance. Way 0
/// takes each element's lowest value, way 1 its highest, and later ones choose at random. An index
/// goes through its candidates.
Tipped tip(const LoneOperator& lone, const Leeway& leeway, Index way, Random& random);

}  // namespace tosaref
