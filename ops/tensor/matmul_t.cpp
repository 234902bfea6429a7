// MATMUL_T: a batch of matrices [N, H, C], each times the transpose of one of [N, W, C]. A single
// B serves the whole batch.

#include "ops/tensor/matmul.h"

namespace tosaref::ops::MATMUL_T {
namespace {

Shapes check(Check& op) {
  check_zero_point(op, "A_zp");
  check_zero_point(op, "B_zp");
  return {transposed_product_shape(op, op.input("A").shape(), op.input("B").shape())};
}

constexpr auto loops = []<class A, class B, class Out>(Call& op) {
  const auto a = view<A, 3>(op.input("A"));
  const auto b = view<B, 3>(op.input("B"));
  const Int8 a_zp = zero_point(op, "A_zp");
  const Int8 b_zp = zero_point(op, "B_zp");
  auto output = view<Out, 3>(op.output());

  const auto [N, H, W] = op.output().dims<3>();
  const Index C = a.dimension(2);
  for (Index n : range(N))
    for (Index h : range(H))
      for (Index w : range(W)) {
        op.locate(n, h, w);
        const Index d = b.dimension(0) == 1 ? 0 : n;
        Out sum{};
        for (Index c : range(C)) {
          const Out value = without_zero_point<Out>(a(n, h, c), a_zp);
          sum = multiply_add(sum, value, without_zero_point<Out>(b(d, w, c), b_zp));
        }
        output(n, h, w) = sum;
      }
};

template <class Out>
Rows mixed_rows(const TypeSet& a, const TypeSet& b) {
  return every_row<AnyFloat, AnyFloat, Out>(loops, {a, b, {dtype_of<Out>}});
}

constexpr TypeSet fp16{DType::Fp16};
constexpr TypeSet up_to_bf16 = narrowest_floats | TypeSet{DType::Bf16};
constexpr TypeSet all_floats = up_to_bf16 | fp16 | TypeSet{DType::Fp32};

}  // namespace

Operator define() {
  return {
      .family = Family::product,
      .operation = Operation::matrix_product,
      .weight_layout = WeightLayout::NWC,
      .versions = since_1_1,
      .inputs = matmul_inputs(),
      .outputs = {{"output", "out_t", rank(3)}},
      .columns = {"A_t", "B_t", "out_t"},
      .rows =
          Rows{
              row<Int8, Int8, Int32>(loops, pro_int),
              row<Int16, Int16, Int48>(loops, ext_int16),
              row<Fp16, Fp16, Fp16>(loops, pro_fp),
          } +
          mixed_rows<Bf16>(up_to_bf16, up_to_bf16 | fp16) + mixed_rows<Bf16>(fp16, up_to_bf16) +
          mixed_rows<Fp32>(all_floats, all_floats),
      .rules = {zero_point_only_for_int8, transposed_shapes_match, no_overflow},
      .check = check,
      .accuracy = product_accuracy,
      .bounds = sum_of_magnitudes<2>,
  };
}

}  // namespace tosaref::ops::MATMUL_T
