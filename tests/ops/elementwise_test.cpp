// Expected values are worked out from the specification's pseudocode and its tables.

#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

Exactly unary(Op op, DType dtype, const Numbers& x, const Attributes& attributes = {}) {
  return apply(op, {list(dtype, x)}, {dtype, {std::ssize(x)}}, attributes);
}

Exactly binary(Op op, DType dtype, const Numbers& a, const Numbers& b,
               const Attributes& attributes = {}) {
  const bool compares = op == Op::EQUAL || op == Op::GREATER || op == Op::GREATER_EQUAL;
  return apply(op, {list(dtype, a), list(dtype, b)}, {compares ? Bool : dtype, {std::ssize(a)}},
               attributes);
}

Exactly cast(DType from, DType to, const Numbers& x) {
  return apply(Op::CAST, {list(from, x)}, {to, {std::ssize(x)}});
}

TEST_CASE("ADD and SUB broadcast, and round to their own type") {
  CHECK(apply(Op::ADD,
              {tensor_of({Int32, {2, 1}}, {10, 20}), tensor_of({Int32, {1, 3}}, {1, 2, 3})},
              {Int32, {2, 3}}) == are({11, 12, 13, 21, 22, 23}));
  CHECK(binary(Op::ADD, Fp16, {2048, 2050, 65504, inf}, {1, 1, 16, -inf}) ==
        are({2048, 2052, inf, nan}));
  CHECK(binary(Op::SUB, Bf16, {512, 1, -0.0}, {1, 1, 0}) == are({512, 0, -0.0}));
}

TEST_CASE("MUL widens, wraps without a shift, and rounds halves up with one") {
  const auto multiply = [](DType in, const Numbers& a, const Numbers& b, double shift) {
    return apply(Op::MUL, {list(in, a), list(in, b), scalar(Int8, shift)},
                 {Int32, {std::ssize(a)}});
  };
  CHECK(multiply(Int16, {-32768}, {-32768}, 0) == are({1073741824}));
  CHECK(multiply(Int32, {65536, 65537}, {65536, 32768}, 0) == are({0, -2147450880}));
  CHECK(multiply(Int32, {3, -3, 5}, {2, 2, 1}, 2) == are({2, -1, 1}));
  CHECK(multiply(Int32, {-0x1p31}, {-0x1p31}, 63) == are({1}));
}

TEST_CASE("INTDIV rounds towards zero") {
  CHECK(binary(Op::INTDIV, Int32, {7, -7, 7, -1}, {2, 2, -2, 2}) == are({3, -3, -3, 0}));
}

TEST_CASE("shifts work in the element's own width") {
  CHECK(binary(Op::LOGICAL_LEFT_SHIFT, Int8, {1, 0x41}, {7, 2}) == are({-128, 4}));
  CHECK(binary(Op::LOGICAL_RIGHT_SHIFT, Int8, {-128, -1}, {7, 0}) == are({1, -1}));
  CHECK(binary(Op::ARITHMETIC_RIGHT_SHIFT, Int16, {-5, 5, 7}, {1, 1, 0}) == are({-3, 2, 7}));
  CHECK(binary(Op::ARITHMETIC_RIGHT_SHIFT, Int16, {-5, 5, 7}, {1, 1, 0}, {.round = true}) ==
        are({-2, 3, 7}));
}

TEST_CASE("bitwise and logical operators") {
  CHECK(binary(Op::BITWISE_AND, Int8, {12, -1}, {10, -128}) == are({8, -128}));
  CHECK(binary(Op::BITWISE_OR, Int16, {12}, {10}) == are({14}));
  CHECK(binary(Op::BITWISE_XOR, Int32, {12, -1}, {10, 1}) == are({6, -2}));
  CHECK(unary(Op::BITWISE_NOT, Int8, {0, 127}) == are({-1, -128}));
  CHECK(unary(Op::CLZ, Int32, {0, 1, 65536, -1}) == are({32, 31, 15, 0}));
  CHECK(binary(Op::LOGICAL_AND, Bool, {0, 0, 1, 1}, {0, 1, 0, 1}) == are({0, 0, 0, 1}));
  CHECK(binary(Op::LOGICAL_OR, Bool, {0, 0, 1, 1}, {0, 1, 0, 1}) == are({0, 1, 1, 1}));
  CHECK(binary(Op::LOGICAL_XOR, Bool, {0, 0, 1, 1}, {0, 1, 0, 1}) == are({0, 1, 1, 0}));
  CHECK(unary(Op::LOGICAL_NOT, Bool, {0, 1}) == are({1, 0}));
}

TEST_CASE("MAXIMUM, MINIMUM and CLAMP follow nan_mode") {
  const Numbers a{1, nan, nan};
  const Numbers b{2, 3, nan};
  CHECK(binary(Op::MAXIMUM, Fp32, a, b, {.nan_mode = NanMode::PROPAGATE}) == are({2, nan, nan}));
  CHECK(binary(Op::MINIMUM, Fp16, a, b, {.nan_mode = NanMode::IGNORE}) == are({1, 3, nan}));

  // -1 and 2 in bf16.
  Attributes bounds{.min_val = {std::byte{0x80}, std::byte{0xBF}},
                    .max_val = {std::byte{0}, std::byte{0x40}},
                    .nan_mode = NanMode::IGNORE};
  CHECK(unary(Op::CLAMP, Bf16, {-inf, 0.5, 3, nan}, bounds) == are({-1, 0.5, 2, -1}));
  bounds.nan_mode = NanMode::PROPAGATE;
  CHECK(unary(Op::CLAMP, Bf16, {nan}, bounds) == are({nan}));
}

TEST_CASE("comparisons ignore the sign of zero, and are false for NaN") {
  const Numbers a{0, nan, inf, 2};
  const Numbers b{-0.0, nan, inf, 1};
  CHECK(binary(Op::EQUAL, Fp32, a, b) == are({1, 0, 1, 0}));
  CHECK(binary(Op::GREATER, Fp16, a, b) == are({0, 0, 0, 1}));
  CHECK(binary(Op::GREATER_EQUAL, Bf16, a, b) == are({1, 0, 1, 1}));
}

TEST_CASE("unary float operators at zeros, infinities and NaN") {
  const Numbers x{-inf, -0.0, 0, inf, nan};
  for (const DType dtype : {Fp32, Fp16, Bf16}) {
    CHECK(unary(Op::ABS, dtype, x) == are({inf, 0, 0, inf, nan}));
    CHECK(unary(Op::RECIPROCAL, dtype, x) == are({-0.0, -inf, inf, 0, nan}));
    CHECK(unary(Op::RSQRT, dtype, {-1, -0.0, 0, 4, inf}) == are({nan, -inf, inf, 0.5, 0}));
    CHECK(unary(Op::CEIL, dtype, {-0.5, 1.25, -inf}) == are({-0.0, 2, -inf}));
    CHECK(unary(Op::FLOOR, dtype, {-0.5, 1.75, -0.0}) == are({-1, 1, -0.0}));
    CHECK(apply(Op::NEGATE, {list(dtype, x), scalar(dtype, 0), scalar(dtype, 0)}, {dtype, {5}}) ==
          are({inf, 0, -0.0, -inf, nan}));
    CHECK(binary(Op::POW, dtype, {2, 0, 7, 16}, {3, 2, 0, -0.5}) == are({8, 0, 1, 0.25}));
  }
}

TEST_CASE("NEGATE applies both zero points, and clips") {
  CHECK(apply(Op::NEGATE, {list(Int8, {-128, 10, 127}), scalar(Int8, 10), scalar(Int8, -20)},
              {Int8, {3}}) == are({118, -20, -128}));
}

TEST_CASE("SELECT broadcasts its condition") {
  CHECK(apply(Op::SELECT,
              {tensor_of({Bool, {2, 1}}, {1, 0}), tensor_of({Int8, {1, 2}}, {1, 2}),
               tensor_of({Int8, {1, 1}}, {9})},
              {Int8, {2, 2}}) == are({1, 2, 9, 9}));
}

TEST_CASE("TABLE looks up int8, and interpolates int16") {
  const Tensor bytes = Tensor::allocate({Int8, {256}});
  fill_with(bytes, [](Index i) { return 127 - i; });
  CHECK(apply(Op::TABLE, {list(Int8, {-128, 0, 127}), bytes}, {Int8, {3}}) == are({127, -1, -128}));
  const Tensor words = Tensor::allocate({Int16, {513}});
  fill_with(words, [](Index i) { return 10 * i; });
  CHECK(apply(Op::TABLE, {list(Int16, {-32768, 1, 32767}), words}, {Int32, {3}}) ==
        are({0, 2560 * 128 + 10, 5110 * 128 + 1270}));
}

TEST_CASE("CAST rounds to even, saturates floats and truncates integers") {
  CHECK(cast(Fp32, Int8, {0.5, 1.5, -2.5, 300, -inf}) == are({0, 2, -2, 127, -128}));
  CHECK(cast(Fp32, Int32, {0x1p31, -0x1p32}) == are({2147483647, -2147483648}));
  CHECK(cast(Int32, Int8, {257, 128}) == are({1, -128}));
  CHECK(cast(Int16, Bool, {0, 256}) == are({0, 1}));
  CHECK(cast(Int32, Fp16, {2049, 65520}) == are({2048, inf}));
  CHECK(cast(Fp32, Fp8E4M3, {448, 464, 465, -inf}) == are({448, 448, nan, nan}));
  CHECK(cast(Fp32, Fp8E5M2, {57344, 61440}) == are({57344, inf}));
}

TEST_CASE("CAST from int32 to bf16 rounds once") {
  // Through fp32 the last 1 would be lost, and the tie would go down.
  CHECK(cast(Int32, Bf16, {0x1p30 + 0x1p22 + 1}) == are({0x1p30 + 0x1p23}));
}

TEST_CASE("RESCALE in each rounding mode, per channel, and unsigned") {
  const auto rescale = [](const Tensor& input, const Numbers& shifts, double input_zp,
                          double output_zp, Attributes mode) {
    mode.scale32 = true;
    mode.per_channel = shifts.size() > 1;
    return apply(Op::RESCALE,
                 {input, tensor_of({Int32, {std::ssize(shifts)}}, {1 << 30}), list(Int8, shifts),
                  scalar(input.type.dtype, input_zp), scalar(Int8, output_zp)},
                 {Int8, input.type.shape}, mode);
  };
  // Eighths: 3/8 is first rounded to 2/4 by DOUBLE_ROUND.
  const Tensor eighths = list(Int32, {3, 4, -4, 20, 2000});
  CHECK(rescale(eighths, {33}, 0, 0, {.rounding_mode = Rounding::SINGLE_ROUND}) ==
        are({0, 1, 0, 3, 127}));
  CHECK(rescale(eighths, {33}, 0, 0, {.rounding_mode = Rounding::DOUBLE_ROUND}) ==
        are({1, 1, -1, 3, 127}));
  CHECK(rescale(eighths, {33}, 0, 0, {.rounding_mode = Rounding::INEXACT_ROUND}) ==
        are({0, 0, 0, 2, 127}));
  CHECK(rescale(list(Int8, {14, 14}), {30, 29}, 4, 1, {.rounding_mode = Rounding::SINGLE_ROUND}) ==
        are({11, 21}));
  CHECK(rescale(list(Int8, {255, 0}), {30}, 128, 0,
                {.rounding_mode = Rounding::SINGLE_ROUND, .input_unsigned = true}) ==
        are({127, -128}));
  CHECK(rescale(list(Int16, {-5, 200, 300}), {30}, 0, 0,
                {.rounding_mode = Rounding::SINGLE_ROUND, .output_unsigned = true}) ==
        are({0, 200 - 256, 255 - 256}));
}

}  // namespace
}  // namespace tosaref::testing
