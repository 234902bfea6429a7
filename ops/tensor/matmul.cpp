// MATMUL: a batch of matrix products, [N, H, C] by [N, C, W].

#include "ops/common/accuracy.h"
#include "ops/common/view.h"
#include "ops/common/zero_point.h"
#include "quant/arithmetic.h"

namespace tosaref {
namespace {

constexpr Rule shapes_match{Verdict::error, "shapes_match", "A is [N, H, C] and B is [N, C, W]"};

Shapes check(Check& op) {
  check_zero_point(op, "A_zp");
  check_zero_point(op, "B_zp");
  const Shape& a = op.input("A").shape();
  const Shape& b = op.input("B").shape();
  if (a[0] != b[0] || a[2] != b[1]) op.fail(shapes_match, "A is {} and B is {}", a, b);
  return {{a[0], a[1], b[2]}};
}

template <class T>
T multiply_add(T sum, T a, T b) {
  if constexpr (is_float<T>) {
    // Unlike a convolution's, the product stays in fp32 even when the sum is fp16.
    return round_to<T>(checked_add(value_of(sum), wrapping_mul(value_of(a), value_of(b))));
  } else {
    return checked_add(sum, wrapping_mul(a, b));
  }
}

constexpr auto loops = []<class In, class Out>(Call& op) {
  const auto a = view<In, 3>(op.input("A"));
  const auto b = view<In, 3>(op.input("B"));
  const In a_zp = op.input("A_zp").scalar<In>();
  const In b_zp = op.input("B_zp").scalar<In>();
  auto output = view<Out, 3>(op.output());
  const auto [N, H, W] = op.output().dims<3>();
  const Index C = a.dimension(2);

  for (Index n : range(N))
    for (Index h : range(H))
      for (Index w : range(W)) {
        op.locate(n, h, w);
        Out sum{};
        for (Index c : range(C)) {
          sum = multiply_add(sum, without_zero_point<Out>(a(n, h, c), a_zp),
                             without_zero_point<Out>(b(n, c, w), b_zp));
        }
        output(n, h, w) = sum;
      }
};

Accuracy accuracy(const Arguments& op) {
  return dot_product_accuracy(op, op.input("A").shape().back(), op.output().dtype());
}

}  // namespace

template <>
Operator define<Op::MATMUL>() {
  return {
      .inputs = {{"A", "in_t", rank(3)},
                 {"B", "in_t", rank(3)},
                 constant_scalar("A_zp", "in_t"),
                 constant_scalar("B_zp", "in_t")},
      .outputs = {{"output", "out_t", rank(3)}},
      .columns = {"in_t", "out_t"},
      .rows =
          {
              row<Int8, Int32>(loops, pro_int),
              row<Int16, Int48>(loops, ext_int16),
              row<Fp8E4M3, Fp16>(loops, ext_fp8e4m3),
              row<Fp8E5M2, Fp16>(loops, ext_fp8e5m2),
              row<Fp16, Fp16>(loops, pro_fp),
              row<Fp16, Fp32>(loops, pro_fp),
              row<Bf16, Fp32>(loops, ext_bf16),
              row<Fp32, Fp32>(loops, pro_fp),
          },
      .rules = {zero_point_only_for_int8, shapes_match, no_overflow},
      .check = check,
      .accuracy = accuracy,
      .bounds = sum_of_magnitudes<2>,
  };
}

}  // namespace tosaref
