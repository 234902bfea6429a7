// GATHER: rows of `values` picked by `indices`. output[n, w] is values[n, indices[n, w]].

#include "ops/common/view.h"
#include "ops/scatter_gather/indices.h"

namespace tosaref::ops::GATHER {
namespace {

constexpr Rule shapes_match{"shapes_match", SIGNATURE{"values is [N, K, C] && indices is [N, W]"},
                            "values is [N, K, C] and indices is [N, W]"};
constexpr Rule index_in_range{
    "index_in_range", REQUIRE{"0 <= k && k < K", Hazard::illegal_value},
    "an index from 0 to K - 1; a negative one does not count from the end"};

Shapes check(Check& op) {
  const Shape& values = op.input("values").shape();
  const Shape& indices = op.input("indices").shape();
  if (values[0] != indices[0])
    op.fail(shapes_match, "values is {} and indices is {}", values, indices);
  return {{values[0], indices[1], values[2]}};
}

constexpr auto loops = []<class IndexType, class T>(Call& op) {
  const auto values = view<T, 3>(op.input("values"));
  const auto indices = view<IndexType, 2>(op.input("indices"));
  auto output = view<T, 3>(op.output());
  const auto [N, W, C] = op.output().dims<3>();
  const Index K = values.dimension(1);

  for (Index n : range(N))
    for (Index w : range(W))
      for (Index c : range(C)) {
        op.locate(n, w, c);
        const Index k = indices(n, w);
        if (k < 0 || k >= K) fail(index_in_range, "indices[{}, {}] is {}, and K is {}", n, w, k, K);
        output(n, w, c) = values(n, k, c);
      }
};

}  // namespace

Operator define() {
  return {
      .family = Family::indexed,
      .inputs = {{"values", "in_out_t", rank(3)}, indices_argument(Role::index)},
      .outputs = {{"output", "in_out_t", rank(3)}},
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
      .rules = {shapes_match, index_in_range},
      .check = check,
  };
}

}  // namespace tosaref::ops::GATHER
