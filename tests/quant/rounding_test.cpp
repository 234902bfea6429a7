#include "core/random.h"
#include "quant/convert.h"
#include "quant/number_format.h"
#include "quant/special_values.h"
#include "tests/support/oracle.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

TEST_CASE_TEMPLATE("rounding: every value and every tie of a narrow float", T, tosaref::Fp16,
                   tosaref::Bf16, tosaref::Fp8E4M3, tosaref::Fp8E5M2) {
  const NumberFormat format = format_of(dtype_of<T>);
  Numbers found;
  Numbers expected;
  for (unsigned bits = 0; bits <= T::largest_finite; ++bits) {
    const double value = T{static_cast<T::Bits>(bits)}.to_float();
    const double tie = value + format.ulp(std::max(value, format.normal_min)) / 2;
    REQUIRE(round_to<T>(value).bits == bits);
    for (const double x : {tie, -tie, std::nextafter(tie, 0), std::nextafter(tie, inf)}) {
      found.push_back(value_of(round_to<T>(x)));
      expected.push_back(rounded_by_mpfr(copy, x, dtype_of<T>));
    }
  }
  CHECK(static_cast<bool>(are(found) == are(expected)));
}

TEST_CASE_TEMPLATE("rounding: any fp32 to a narrow float", T, tosaref::Fp16, tosaref::Bf16,
                   tosaref::Fp8E4M3, tosaref::Fp8E5M2) {
  Random random(1);
  for (Index trial = 0; trial < 5000; ++trial) {
    const double x = std::bit_cast<float>(static_cast<std::uint32_t>(random.next()));
    INFO(fmt::format("{:a}", x));
    REQUIRE(are({value_of(round_to<T>(x))}) == are({rounded_by_mpfr(copy, x, dtype_of<T>)}));
  }
}

TEST_CASE("rounding: the formats have the specification's limits") {
  CHECK(format_of(DType::Fp16).highest == 65504);
  CHECK(format_of(DType::Bf16).highest == 0x1p128 - 0x1p120);
  CHECK(format_of(DType::Fp8E4M3).highest == 448);
  CHECK(format_of(DType::Fp8E5M2).highest == 57344);
  CHECK(format_of(DType::Fp8E4M3).normal_min == 0x1p-6);
  CHECK(format_of(DType::Fp16).normal_min == 0x1p-14);
  CHECK(format_of(DType::Int4).lowest == -7);
}

TEST_CASE("rounding: the unary functions on a sample of fp32") {
  Random random(1);
  for (const auto& [op, function] : unary_functions) {
    // RSQRT rounds twice, and NEGATE has more operands.
    if (op == Op::RSQRT || op == Op::NEGATE) continue;
    Numbers samples = special_values(DType::Fp32);
    while (samples.size() < 3000) {
      const auto exponent = static_cast<int>(random.between(-12, 7));
      samples.push_back(std::ldexp(random.uniform(-1, 1), exponent));
    }
    const Tensor input = list(DType::Fp32, samples);
    Numbers expected = numbers_of(input);
    for (double& each : expected) each = rounded_by_mpfr(function, each, DType::Fp32);
    CHECK_MESSAGE(static_cast<bool>(apply(op, {input}, input.type) == are(expected)),
                  to_string(op));
  }
}

}  // namespace
}  // namespace tosaref::testing
