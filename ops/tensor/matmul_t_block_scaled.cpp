// MATMUL_T_BLOCK_SCALED (deprecated): a MATMUL_T with the values and the scales as two tensors.
//
// The order of its sums differs from MATMUL_T's: each block is summed, and only then scaled.

#include "ops/common/blocks.h"
#include "ops/tensor/matmul.h"

namespace tosaref::ops::MATMUL_T_BLOCK_SCALED {
namespace {

constexpr Rule shapes_match{"shapes_match",
                            ERROR_IF{"(D != N && D != 1), or A and B disagree on C"},
                            "A is [N, H, C], and B is [N, W, C] or [1, W, C]"};

Shapes check(Check& op) {
  check_block_size(op);
  check_scales(op, "A_data", "A_scale");
  check_scales(op, "B_data", "B_scale");
  const Shape& a = op.input("A_data").shape();
  const Shape& b = op.input("B_data").shape();
  if ((b[0] != a[0] && b[0] != 1) || a[2] != b[2])
    op.fail(shapes_match, "A is {} and B is {}", a, b);
  return {{a[0], a[1], b[1]}};
}

constexpr auto loops = []<class A, class B, class Scale, class Out>(Call& op) {
  const auto a = view<A, 3>(op.input("A_data"));
  const auto b = view<B, 3>(op.input("B_data"));
  const auto a_scale = view<Scale, 3>(op.input("A_scale"));
  const auto b_scale = view<Scale, 3>(op.input("B_scale"));
  auto output = view<Out, 3>(op.output());

  const auto [N, H, W] = op.output().dims<3>();
  for (Index n : range(N))
    for (Index h : range(H))
      for (Index w : range(W)) {
        op.locate(n, h, w);
        const Index d = b.dimension(0) == 1 ? 0 : n;
        Out sum{};
        for (Index block : range(a_scale.dimension(2))) {
          Out block_sum{};
          for (Index c : elements_of(block)) {
            const Out value = widen<Out>(a(n, h, c));
            block_sum = apply_add_s(block_sum, apply_mul_s(value, widen<Out>(b(d, w, c))));
          }
          const Out scale = widen<Out>(a_scale(n, h, block));
          sum = add_block(sum, block_sum, scale, widen<Out>(b_scale(d, w, block)));
        }
        output(n, h, w) = sum;
      }
};

template <class Value>
TypeRow row_for() {
  return row<Value, Value, Fp8UE8M0, Fp32>(loops, block_extensions<Value>());
}

}  // namespace

Operator define() {
  return {
      .family = Family::product,
      .operation = Operation::matrix_product,
      .weight_layout = WeightLayout::NWC,
      .versions = dropped_from_1_1,
      .inputs = {{"A_data", "A_t", rank(3)},
                 {"A_scale", "scale_t", rank(3), Role::scale},
                 {"B_data", "B_t", rank(3), Role::weight},
                 {"B_scale", "scale_t", rank(3), Role::scale}},
      .attributes = {"block_size"},
      .outputs = {{"output_data", "out_t", rank(3)}},
      .columns = {"A_t", "B_t", "scale_t", "out_t"},
      .rows = {row_for<Fp4E2M1>(), row_for<Fp6E2M3>(), row_for<Fp6E3M2>(), row_for<Fp8E4M3>(),
               row_for<Fp8E5M2>(), row_for<MxInt8>()},
      .rules = {block_size_allowed, whole_blocks, one_scale_per_block, shapes_match},
      .check = check,
      .accuracy = product_accuracy,
      .bounds = sum_of_magnitudes<4>,
  };
}

}  // namespace tosaref::ops::MATMUL_T_BLOCK_SCALED
