// Ways to make a test simpler. Each offers candidates in turn, and returns true once one is taken.
#pragma once

#include <functional>

#include "debug/reduce/candidate.h"

namespace tosaref {

/// The candidate need not be settled, nor valid.
using Offer = std::function<bool(Candidate)>;

/// Leaves out an output, or passes over an operator.
bool simplify_wiring(const Candidate& test, const Offer& offer);

/// Shortens axes of one size together. `hint` is the position of a wrong element in a tensor of
/// `hinted` shape, which a cut should keep.
bool simplify_sizes(const Candidate& test, const Shape& hinted, const Shape& hint,
                    const Offer& offer);

/// Removes an axis of size 1.
bool simplify_ranks(const Candidate& test, const Offer& offer);

/// Takes attributes and shape operands towards 0, 1 and their defaults.
bool simplify_attributes(const Candidate& test, const Offer& offer);

/// Takes the elements of one input or constant towards 0, 1 and round numbers.
bool simplify_values(const Candidate& test, ValueId leaf, const Offer& offer);

}  // namespace tosaref
