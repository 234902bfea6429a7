#pragma once

// Some operators of a run, as a test of their own with the inputs that they really had.

#include "debug/recording.h"
#include "debug/tensor_name.h"
#include "harness/test_folder.h"

namespace tosaref {

/// `events` are operators of one region, in run order, and `outputs` some of their results. What
/// depends on constants alone becomes a constant, and any other operand an input.
TestCase excerpt_of(const Subject& subject, const Recording& recording,
                    const std::vector<Index>& events, const std::vector<Link>& outputs);

/// The events from `first` on that `last` depends on, in its own region.
std::vector<Index> leading_to(const Recording& recording, Index first, Index last);

/// With the compliance that the specification gives it, if any, and with its results if it is
/// valid.
void write_excerpt(const Path& folder, TestCase test, const GraphForm& form);

/// Writes the operator that gives `last`, or with `first` all that lead to it from the operator
/// that gives that. Returns their number.
Index extract(const Subject& subject, const std::optional<TensorName>& first,
              const TensorName& last, const Path& folder, const GraphForm& form = {});

}  // namespace tosaref
