// MATMUL_T: matrices [..., H, C], each times the transpose of one of [..., W, C]. The batch axes
// broadcast.

#include "ops/tensor/matmul.h"

namespace tosaref::ops::MATMUL_T {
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
          sum = multiply_add(sum, value, without_zero_point<Out>(b(b_matrix, w, c), b_zp));
        }
        output(n, h, w) = sum;
      }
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
      .outputs = {{"output", "out_t", rank_from(2)}},
      .columns = {"A_t", "B_t", "out_t"},
      .rows =
          Rows{
              row<Int8, Int8, Int32>(loops, pro_int),
              row<Int16, Int16, Int48>(loops, ext_int16),
              row<Fp16, Fp16, Fp16>(loops, pro_fp),
          } +
          mixed_rows<Bf16>(up_to_bf16, up_to_bf16 | fp16) + mixed_rows<Bf16>(fp16, up_to_bf16) +
          mixed_rows<Fp32>(all_floats, all_floats) + mixed_rows<Fp16>(fp8_types, fp8_types),
      .rules = {zero_point_only_for_int8, matrices_match, no_overflow},
      .check = matmul_shape,
      .accuracy = product_accuracy,
      .bounds = sum_of_magnitudes<2>,
  };
}

}  // namespace tosaref::ops::MATMUL_T
