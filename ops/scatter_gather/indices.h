// The indices of the operators that pick rows of an [N, K, C] tensor.
#pragma once

#include "ops/operator.h"

namespace tosaref {

inline LegalValues rows_that_exist(const Arguments& op, const Operand& /*indices*/) {
  const Operand* row_count = op.find_input(Role::row_count);
  const Index K = op.inputs.front().shape()[1];
  return {0, static_cast<double>(K - (row_count == nullptr ? 1 : row_count->integer()))};
}

inline constexpr Legal legal_indices{"0 to K - 1, or to K - row_count", rows_that_exist};

/// The elements are only moved, so one block-scaled type stands for all.
template <class GenericLoops>
Rows block_scaled_rows(GenericLoops loops) {
  using Moved = BlockScaled<Fp8E4M3>;
  return every_row<Int32, Moved>(loops, {{DType::Int32}, block_scaled_types}) +
         every_row<Int64, Moved>(loops, {{DType::Int64}, block_scaled_types});
}

constexpr Argument indices_argument(Role role) {
  return {"indices", "index_t", rank(2), role, &legal_indices};
}

}  // namespace tosaref
