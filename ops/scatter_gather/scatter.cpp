// SCATTER: values_in with some rows replaced. Row indices[n, w] of batch n becomes input[n, w].

#include "ops/common/view.h"
#include "ops/scatter_gather/indices.h"

namespace tosaref::ops::SCATTER {
namespace {

constexpr Rule shapes_match{
    "shapes_match", SIGNATURE{"values_in is [N, K, C] && indices is [N, W] && input is [N, W, C]"},
    "values_in is [N, K, C], indices is [N, W] and input is [N, W, C]"};
constexpr Rule index_in_range{
    "index_in_range", REQUIRE{"0 <= k && k < K", Hazard::illegal_value},
    "an index from 0 to K - 1; a negative one does not count from the end"};
constexpr Rule indices_distinct{
    "indices_distinct", REQUIRE{"output_modified[n, k, c] == false", Hazard::repeated_index},
    "no index twice in one batch; split repeated updates among several SCATTERs"};

Shapes check(Check& op) {
  const auto [N, K, C] = op.input("values_in").dims<3>();
  const Shape& indices = op.input("indices").shape();
  const Shape& input = op.input("input").shape();
  const Index W = indices[1];
  if (indices[0] != N || input != Shape{N, W, C}) {
    op.fail(shapes_match, "values_in is {}, indices is {} and input is {}", Shape{N, K, C}, indices,
            input);
  }
  if (W > K) op.fail(indices_distinct, "{} indices for only {} rows", W, K);
  return {{N, K, C}};
}

constexpr auto loops = []<class IndexType, class T>(Call& op) {
  const auto indices = view<IndexType, 2>(op.input("indices"));
  const auto input = view<T, 3>(op.input("input"));
  auto output = view<T, 3>(op.output());
  const auto [N, K, C] = op.output().dims<3>();
  op.output().assign(op.input("values_in"));

  for (Index n : range(N)) {
    std::vector<bool> is_replaced(K);
    for (Index w : range(indices.dimension(1))) {
      const Index k = indices(n, w);
      op.locate(n, std::clamp<Index>(k, 0, K - 1), 0);
      if (k < 0 || k >= K) fail(index_in_range, "indices[{}, {}] is {}, and K is {}", n, w, k, K);
      if (is_replaced[k]) fail(indices_distinct, "indices[{}, {}] is {} again", n, w, k);
      is_replaced[k] = true;
      for (Index c : range(C)) {
        op.locate(n, k, c);
        output(n, k, c) = input(n, w, c);
      }
    }
  }
};

}  // namespace

Operator define() {
  return {
      .family = Family::indexed,
      .inputs = {{"values_in", "in_out_t", rank(3)},
                 indices_argument(Role::target_index),
                 {"input", "in_out_t", rank(3)}},
      .outputs = {{"values_out", "in_out_t", rank(3)}},
      .columns = {"index_t", "in_out_t"},
      .rows =
          Rows{
              row<Int32, Int8>(loops, pro_int).in_draft_also(pro_fp),
              row<Int32, Int16>(loops, pro_int).in_draft_also(pro_fp),
              row<Int32, Int32>(loops, pro_int).in_draft_also(pro_fp),
              row<Int32, Fp8E4M3>(loops, ext_fp8e4m3),
              row<Int32, Fp8E5M2>(loops, ext_fp8e5m2),
              row<Int32, Fp16>(loops, pro_fp),
              row<Int32, Bf16>(loops, ext_bf16),
              row<Int32, Fp32>(loops, pro_fp),
              row<Int32, Bool>(loops, any_profile).during(since_1_1),
              row<Int64, Bool>(loops, ext_int64),
              row<Int64, Int8>(loops, ext_int64),
              row<Int64, Int16>(loops, ext_int64),
              row<Int64, Int32>(loops, ext_int64),
              row<Int64, Int64>(loops, ext_int64),
              row<Int64, Fp8E4M3>(loops, ext_fp8e4m3 | ext_int64),
              row<Int64, Fp8E5M2>(loops, ext_fp8e5m2 | ext_int64),
              row<Int64, Fp16>(loops, pro_fp | ext_int64),
              row<Int64, Bf16>(loops, ext_bf16 | ext_int64),
              row<Int64, Fp32>(loops, pro_fp | ext_int64),
          } +
          block_scaled_rows(loops),
      .rules = {shapes_match, index_in_range, indices_distinct},
      .check = check,
  };
}

}  // namespace tosaref::ops::SCATTER
