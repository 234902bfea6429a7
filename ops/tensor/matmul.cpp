// MATMUL: a batch of matrix products, [N, H, C] by [N, C, W].

#include "ops/tensor/matmul.h"

namespace tosaref::ops::MATMUL {
namespace {

constexpr Rule shapes_match{"shapes_match", SIGNATURE{"A is [N, H, C] && B is [N, C, W]"},
                            "A is [N, H, C] and B is [N, C, W]"};

Shapes check(Check& op) {
  check_zero_point(op, "A_zp");
  check_zero_point(op, "B_zp");
  const Shape& a = op.input("A").shape();
  const Shape& b = op.input("B").shape();
  if (a[0] != b[0] || a[2] != b[1]) op.fail(shapes_match, "A is {} and B is {}", a, b);
  return {{a[0], a[1], b[2]}};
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
        Out sum{};
        for (Index c : range(C)) {
          const Out value = without_zero_point<Out>(a(n, h, c), a_zp);
          sum = multiply_add(sum, value, without_zero_point<Out>(b(n, c, w), b_zp));
        }
        output(n, h, w) = sum;
      }
};

}  // namespace

Operator define() {
  return {
      .family = Family::product,
      .operation = Operation::matrix_product,
      .weight_layout = WeightLayout::NCW,
      .inputs = matmul_inputs(),
      .outputs = {{"output", "out_t", rank(3)}},
      .columns = {"A_t", "B_t", "out_t"},
      .rows =
          Rows{
              row<Int8, Int8, Int32>(loops, pro_int),
              row<Int16, Int16, Int48>(loops, ext_int16),
              row<Fp8E4M3, Fp8E4M3, Fp16>(loops, ext_fp8e4m3),
              row<Fp8E5M2, Fp8E5M2, Fp16>(loops, ext_fp8e5m2),
              row<Fp16, Fp16, Fp16>(loops, pro_fp),
              row<Fp16, Fp16, Fp32>(loops, pro_fp),
              row<Bf16, Bf16, Fp32>(loops, ext_bf16),
              row<Fp32, Fp32, Fp32>(loops, pro_fp),
          } +
          every_row<AnyFloat, AnyFloat, Fp16>(loops, {fp8_types, fp8_types, {DType::Fp16}}) +
          every_row<AnyFloat, AnyFloat, Fp32>(loops, {fp8_types, fp8_types, {DType::Fp32}}),
      .rules = {zero_point_only_for_int8, shapes_match, no_overflow},
      .check = check,
      .accuracy = product_accuracy,
      .bounds = sum_of_magnitudes<2>,
  };
}

}  // namespace tosaref::ops::MATMUL
