// Every pair of int8s through every binary operator, and the scaling helpers against GMP. The
// expected values use division and single bits, where the operators use shifts and masks.

#include <gmpxx.h>

#include <bitset>
#include <cmath>

#include "core/random.h"
#include "quant/scale.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

Tensor integers(int least, int most, const Shape& shape) {
  Tensor tensor = Tensor::allocate({DType::Int8, shape});
  fill_with(tensor, [&](Index i) { return least + i % (most - least + 1); });
  return tensor;
}

/// The second operand runs from `least` to `most`.
template <class Expected>
void check_pairs(Op op, int least, int most, Expected expected, const Attributes& attributes = {}) {
  const Index count = most - least + 1;
  std::vector inputs{integers(-128, 127, {256, 1}), integers(least, most, {1, count})};
  if (op == Op::MUL) inputs.push_back(scalar(DType::Int8, 0));
  Numbers wanted;
  for (int a = -128; a < 128; ++a) {
    for (int b = least; b <= most; ++b) wanted.push_back(expected(a, b));
  }
  const TensorType result{op == Op::MUL ? DType::Int32 : DType::Int8, {256, count}};
  CHECK_MESSAGE(static_cast<bool>(apply(op, inputs, result, attributes) == are(wanted)),
                to_string(op));
}

int as_int8(int value) { return ((value + 128) % 256 + 256) % 256 - 128; }
int power_of_two(int exponent) { return static_cast<int>(std::ldexp(1, exponent)); }

template <class Truth>
auto bit_by_bit(Truth truth) {
  return [truth](int a, int b) {
    int result = 0;
    for (int bit = 0; bit < 8; ++bit)
      result += truth(std::bitset<8>(a)[bit], std::bitset<8>(b)[bit]) ? power_of_two(bit) : 0;
    return as_int8(result);
  };
}

TEST_CASE("exhaustive: every pair of int8s through every binary operator") {
  check_pairs(Op::MUL, -128, 127, std::multiplies());
  check_pairs(Op::BITWISE_AND, -128, 127, bit_by_bit(std::logical_and<bool>()));
  check_pairs(Op::BITWISE_OR, -128, 127, bit_by_bit(std::logical_or<bool>()));
  check_pairs(Op::BITWISE_XOR, -128, 127, bit_by_bit(std::not_equal_to<bool>()));
  check_pairs(Op::LOGICAL_LEFT_SHIFT, 0, 7,
              [](int a, int b) { return as_int8(a * power_of_two(b)); });
  check_pairs(Op::LOGICAL_RIGHT_SHIFT, 0, 7,
              [](int a, int b) { return as_int8((a + 256) % 256 / power_of_two(b)); });
  for (const bool rounds : {false, true}) {
    const auto divided = [&](int a, int b) {
      return static_cast<int>(std::floor(std::ldexp(a, -b) + (rounds ? 0.5 : 0)));
    };
    check_pairs(Op::ARITHMETIC_RIGHT_SHIFT, 0, 7, divided, {.round = rounds});
  }
}

TEST_CASE("exhaustive: every other shift of an int8 is unpredictable") {
  for (const Op op :
       {Op::LOGICAL_LEFT_SHIFT, Op::LOGICAL_RIGHT_SHIFT, Op::ARITHMETIC_RIGHT_SHIFT}) {
    for (int shift = -128; shift < 128; ++shift) {
      const Verdict verdict = verdict_of(attempt([&] {
        apply(op, {integers(-128, 127, {256}), scalar(DType::Int8, shift)}, {DType::Int8, {256}});
      }));
      CHECK(verdict == (0 <= shift && shift < 8 ? Verdict::valid : Verdict::unpredictable));
    }
  }
}

mpz_class big_power(int exponent) { return mpz_class(1) << exponent; }

/// floor(numerator / denominator + 1/2)
mpz_class nearest(const mpz_class& numerator, const mpz_class& denominator) {
  mpz_class quotient;
  const mpz_class top = 2 * numerator + denominator;
  const mpz_class bottom = 2 * denominator;
  mpz_fdiv_q(quotient.get_mpz_t(), top.get_mpz_t(), bottom.get_mpz_t());
  return quotient;
}

/// The ends of a signed range of this many bits, the neighbours of 0, and a few of every size.
std::vector<Index> telling_values(int bits, Random& random) {
  const Index most = (Index{1} << (bits - 1)) - 1;
  std::vector<Index> values{0, 1, -1, most, -most, -most - 1, most / 2, most / 2 + 1};
  for (int size = 1; size < bits; ++size) {
    values.push_back(random.between(-most, most) >> (size - 1));
    values.push_back(-(Index{1} << (size - 1)));
  }
  return values;
}

/// Tries each shift with such values and multipliers. An empty result is a failed REQUIRE.
template <class Found, class Expected>
void check_scaling(int value_bits, int multiplier_bits, Found found, Expected expected) {
  Random random(1);
  Index wrong = 0;
  for (int shift = 2; shift <= 62; ++shift) {
    for (const Index multiplier : telling_values(multiplier_bits, random)) {
      const Scale scale{static_cast<std::int32_t>(multiplier < 0 ? -(multiplier + 1) : multiplier),
                        shift};
      for (const Index value : telling_values(value_bits, random)) {
        std::optional<mpz_class> result;
        attempt([&] { result = found(value, scale); });
        if (result == expected(mpz_class(value), scale) || wrong++ > 0) continue;
        MESSAGE(value, " * ", scale.multiplier, " >> ", shift);
      }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("exact: apply_scale_32 divides with halves going up, once or twice") {
  for (const Rounding rounding : {Rounding::SINGLE_ROUND, Rounding::DOUBLE_ROUND}) {
    const auto found = [&](Index value, Scale scale) {
      return apply_scale_32(static_cast<std::int32_t>(value), scale, rounding);
    };
    check_scaling(32, 32, found, [&](const mpz_class& value, Scale scale) {
      using Result = std::optional<mpz_class>;
      const mpz_class divisor = big_power(scale.shift);
      if (2 * value < -divisor || 2 * value >= divisor) return Result();
      if (rounding == Rounding::SINGLE_ROUND || scale.shift <= 31)
        return Result(nearest(value * scale.multiplier, divisor));
      // A doubling high multiply, and then a shift that rounds away from zero.
      const mpz_class high = nearest(value * scale.multiplier, big_power(31));
      return Result(sgn(high) * nearest(abs(high), big_power(scale.shift - 31)));
    });
  }
}

TEST_CASE("exact: apply_scale_16 does the same for 48 bits, where the result fits 32") {
  check_scaling(48, 16, apply_scale_16, [](const mpz_class& value, Scale scale) {
    const mpz_class result = nearest(value * scale.multiplier, big_power(scale.shift));
    return result.fits_sint_p() ? std::optional(result) : std::nullopt;
  });
}

TEST_CASE("exact: reciprocal_scale is the quotient of its definition") {
  std::vector<Index> counts;
  for (Index count : range(1, 70'000)) counts.push_back(count);
  for (int bits = 17; bits < 31; ++bits) {
    for (const Index step : {-1, 0, 1}) counts.push_back((Index{1} << bits) + step);
  }
  Index wrong = 0;
  for (const Index count : counts) {
    int k = 0;
    while (big_power(k) < count) ++k;
    const mpz_class quotient = (big_power(30) + 1) * big_power(k) / count;
    // Just above 2^30 the quotient needs 32 bits, and the specification keeps them as they are.
    const Scale scale = reciprocal_scale(count);
    wrong +=
        static_cast<std::uint32_t>(scale.multiplier) == quotient && scale.shift == 30 + k ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("exact: reciprocal_scale divides small sums with halves going away from zero") {
  Random random(1);
  for (Index trial = 0; trial < 5000; ++trial) {
    const auto count = static_cast<std::int32_t>(random.between(1, 1024));
    const auto sum = static_cast<std::int32_t>(random.between(0, 255 * count));
    const auto mean = static_cast<std::int32_t>(nearest(sum, count).get_si());
    INFO(sum, " / ", count);
    REQUIRE(apply_scale_32(sum, reciprocal_scale(count), Rounding::SINGLE_ROUND) == mean);
    REQUIRE(apply_scale_32(-sum, reciprocal_scale(count), Rounding::SINGLE_ROUND) == -mean);
  }
}

}  // namespace
}  // namespace tosaref::testing
