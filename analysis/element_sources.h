#pragma once

#include "core/tensor.h"
#include "ops/call.h"

namespace tosaref {

/// Whether the input's elements are among those that an operator of Family::movement moves.
bool is_moved(const Arguments& op, Index input);

/// Runs such an operator with int32 `labels` in place of those inputs, and so shows where each
/// element of the output comes from.
Tensor moved_labels(const Arguments& op, const std::vector<Tensor>& labels);

}  // namespace tosaref
