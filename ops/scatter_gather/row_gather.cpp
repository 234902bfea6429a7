// ROW_GATHER: for each index, `row_count` consecutive rows of `values` from that one on.

#include "ops/scatter_gather/row_gather.h"

#include "ops/scatter_gather/indices.h"

namespace tosaref::ops::ROW_GATHER {
namespace {

constexpr TypeSet value_types = TypeSet{DType::Bool,  DType::Int8, DType::Int16, DType::Int32,
                                        DType::Int64, DType::Fp16, DType::Bf16,  DType::Fp32} |
                                narrowest_floats;

}  // namespace

Operator define() {
  return {
      .family = Family::indexed,
      .versions = since_1_1,
      .inputs = {{"values", "in_out_t", rank(3)},
                 indices_argument(Role::index),
                 constant_scalar("row_count", DType::Int32, Role::row_count)},
      .outputs = {{"output", "in_out_t", rank(3)}},
      .columns = {"index_t", "in_out_t"},
      .rows = every_row(gather_rows, {{DType::Int32, DType::Int64}, value_types}),
      .rules = {batches_match, row_count_positive, rows_in_range},
      .check = gathered_shape,
  };
}

}  // namespace tosaref::ops::ROW_GATHER
