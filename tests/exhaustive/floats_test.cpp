// Every input of 16 bits or fewer, through every conversion and unary function, against MPFR.

#include <cmath>

#include "conformance/catalogue/draw.h"
#include "tests/support/oracle.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

struct Inputs {
  Tensor tensor;
  Numbers numbers;
};

/// Every bit pattern, and what each stands for.
Inputs every_value(DType dtype, bool with_nans = true) {
  const Index count = dtype == Bool ? 2 : Index{1} << bit_width(dtype);
  Numbers patterns;
  Numbers numbers;
  for (Index bits : range(count)) {
    const Index whole = dtype == Bool || bits < count / 2 ? bits : bits - count;
    const double number =
        is_floating_point(dtype) ? decoded(dtype, bits) : static_cast<double>(whole);
    if (std::isnan(number) && !with_nans) continue;
    patterns.push_back(static_cast<double>(bits));
    numbers.push_back(number);
  }
  const Tensor bits = list(bit_width(dtype) == 8 ? Int8 : Int16, patterns);
  return {{{dtype, bits.type.shape}, bits.data}, numbers};
}

template <class Expected>
void check_each(const Numbers& inputs, const Exactly& found, Expected expected) {
  Index wrong = 0;
  for (Index i : range(std::ssize(inputs))) {
    const double wanted = expected(inputs[i]);
    if (are({found.numbers[i]}) == are({wanted}) || wrong++ > 0) continue;
    MESSAGE(fmt::format("{} gives {}, for {}", inputs[i], found.numbers[i], wanted));
  }
  CHECK(wrong == 0);
}

double converted(double x, DType from, DType to) {
  if (to == Bool) return x != 0 ? 1 : 0;
  if (is_floating_point(to)) return rounded_by_mpfr(copy, x, to);
  const double half = std::ldexp(1, bit_width(to) - 1);
  if (!is_floating_point(from)) return x - 2 * half * std::floor((x + half) / (2 * half));
  // Adding 0 turns -0 into an integer's zero.
  return std::clamp(rounded_by_mpfr(mpfr_rint_roundeven, x, Fp32), -half, half - 1) + 0.0;
}

TEST_CASE("exhaustive: every CAST from 16 bits or fewer") {
  Index rows = 0;
  for (const TypeRow& row : find_operator(Op::CAST)->rows) {
    const DType from = row.types[0];
    const DType to = row.types[1];
    if (bit_width(from) > 16 || has_scales(Op::CAST, row)) continue;
    INFO(row_name(Op::CAST, row));
    const Inputs inputs = every_value(from, is_floating_point(to));
    check_each(inputs.numbers, apply(Op::CAST, {inputs.tensor}, {to, inputs.tensor.type.shape}),
               [&](double x) { return converted(x, from, to); });
    ++rows;
  }
  CHECK(rows == 35);
}

TEST_CASE("exhaustive: every unary function is correctly rounded in fp16 and bf16") {
  for (const auto& [op, function] : unary_functions) {
    for (const DType dtype : {Fp16, Bf16}) {
      INFO(to_string(op), " ", to_string(dtype));
      const Inputs inputs = every_value(dtype);
      std::vector operands{inputs.tensor};
      if (op == Op::NEGATE) operands.resize(3, scalar(dtype, 0));
      check_each(inputs.numbers, apply(op, operands, inputs.tensor.type),
                 [&, f = function](double x) { return rounded_by_mpfr(f, x, dtype); });
    }
  }
}

TEST_CASE("exhaustive: the unary operators on int8 and int16") {
  for (const DType dtype : {Int8, Int16}) {
    const auto [tensor, numbers] = every_value(dtype);
    const double largest = dtype == Int8 ? 127 : 32767;
    check_each(numbers, apply(Op::BITWISE_NOT, {tensor}, tensor.type),
               [](double x) { return -1 - x; });
    check_each(numbers,
               apply(Op::NEGATE, {tensor, scalar(dtype, 0), scalar(dtype, 0)}, tensor.type),
               [&](double x) { return std::min(0 - x, largest); });
  }
}

}  // namespace
}  // namespace tosaref::testing
