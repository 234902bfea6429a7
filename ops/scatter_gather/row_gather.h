#pragma once

// What ROW_GATHER and ROW_GATHER_BLOCK_SCALED share.

#include "ops/common/movement.h"

namespace tosaref {

inline constexpr Rule batches_match{"shapes_match",
                                    SIGNATURE{"values is [N, K, C] && indices is [N, W]"},
                                    "values is [N, K, C] and indices is [N, W]"};
inline constexpr Rule row_count_positive{"row_count_positive", ERROR_IF{"row_count < 1"},
                                         "a row_count of at least 1"};
inline constexpr Rule rows_in_range{
    "index_in_range", REQUIRE{"0 <= k && k + row_count <= K", Hazard::illegal_value},
    "an index from 0 to K - row_count; a negative one does not count from the end"};

/// Empty while row_count is not known.
inline Shapes gathered_shape(Check& op) {
  const Shape& values = op.input("values").shape();
  const Shape& indices = op.input("indices").shape();
  if (values[0] != indices[0])
    op.fail(batches_match, "values is {} and indices is {}", values, indices);
  if (!op.input("row_count").is_known()) return {};
  const Index row_count = op.input("row_count").integer();
  if (row_count < 1) op.fail(row_count_positive, "{}", row_count);
  return {{values[0], indices[1] * row_count, values[2]}};
}

/// Fills each output from the input at the same position.
inline void gather_rows(Call& op) {
  const Operand& indices = op.input("indices");
  const Index row_count = op.input("row_count").integer();
  const Index W = indices.shape()[1];
  const Index K = op.input("values").shape()[1];
  for (Index output : range(std::ssize(op.outputs))) {
    const auto source = [&](Shape& index) {
      const Index n = index[0];
      const Index w = index[1] / row_count;
      const Index k = indices.integer(n * W + w);
      if (k < 0 || k > K - row_count) {
        fail(rows_in_range, "indices[{}, {}] is {}, row_count is {}, and K is {}", n, w, k,
             row_count, K);
      }
      index[1] = k + index[1] % row_count;
      return element_at(op.inputs[output], index);
    };
    copy_each_element(op, source, output);
  }
}

}  // namespace tosaref
