// MATMUL: a batch of matrix products, [N, H, C] by [N, C, W].
//
// In the draft there may be any number of batch axes in place of N, and they broadcast.

#include "ops/tensor/matmul.h"

namespace tosaref::ops::MATMUL {
namespace {

constexpr auto loops = []<class A, class B, class Out>(Call& op) {
  const auto a = matrices<A>(op.input("A"));
  const auto b = matrices<B>(op.input("B"));
  const Int8 a_zp = zero_point(op, "A_zp");
  const Int8 b_zp = zero_point(op, "B_zp");
  auto output = matrices<Out>(op.output());
  const Batches batches = batches_of(op);
  const Index H = output.dimension(1);
  const Index W = output.dimension(2);
  const Index C = a.dimension(2);

  for (Index n : range(batches.output.count())) {
    const Index a_matrix = batches.matrix_of(batches.input, n);
    const Index b_matrix = batches.matrix_of(batches.weight, n);
    for (Index h : range(H))
      for (Index w : range(W)) {
        op.locate_offset((n * H + h) * W + w);
        Out sum{};
        for (Index c : range(C)) {
          const Out value = without_zero_point<Out>(a(a_matrix, h, c), a_zp);
          sum = multiply_add(sum, value, without_zero_point<Out>(b(b_matrix, c, w), b_zp));
        }
        output(n, h, w) = sum;
      }
  }
};

}  // namespace

Operator define() {
  return {
      .family = Family::product,
      .operation = Operation::matrix_product,
      .weight_layout = WeightLayout::NCW,
      .inputs = matmul_inputs(rank(3)),
      .outputs =
          {{.name = "output", .type = "out_t", .ranks = rank_from(2), .ranks_in_1_0 = rank(3)}},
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
      .rules = {zero_point_only_for_int8, matrices_match, no_overflow},
      .check = matmul_shape,
      .accuracy = product_accuracy,
      .bounds = sum_of_magnitudes<2>,
  };
}

}  // namespace tosaref::ops::MATMUL
