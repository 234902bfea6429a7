#pragma once

// Some operators of a run, as a test of their own with the inputs that they really had.

#include "debug/recording.h"
#include "debug/tensor_name.h"
#include "harness/test_folder.h"

namespace tosaref {

/// `events` are operators of one region, in run order, and `outputs` some of their results. What
/// depends on constants alone becomes a constant, and any other operand an input.
void write_excerpt(const Path& folder, const Subject& subject, const Recording& recording,
                   const std::vector<Index>& events, const std::vector<Link>& outputs,
                   const GraphForm& form);

/// Writes the operator that gives `last`, or with `first` all that lead to it from the operator
/// that gives that. Returns their number.
Index extract(const Subject& subject, const std::optional<TensorName>& first,
              const TensorName& last, const Path& folder, const GraphForm& form = {});

}  // namespace tosaref
