#include <algorithm>

#include "conformance/data/dot_product.h"
#include "conformance/data/generate.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

/// As Appendix A defines it, from the start for every index.
double set_data(std::uint32_t set, Index index) {
  const std::uint32_t m = (8 * set + 1) * 0x705A5E75;
  std::uint32_t r = m + 1;
  for (Index i = 0; i < index; ++i) r = r * m + 1;
  return (r >> 31 == 0 ? 1.0 : -1.0) * (r & 0x7FFFFFFF) / 0x7FFFFFFF;
}

TEST_CASE("data: the dot-product sets follow Appendix A") {
  const double b = 0x1p64 - 0x1p40;
  const std::array<std::function<double(Index k, Index i)>, 6> weights{
      [](Index, Index i) { return set_data(0, i) < 0 ? set_data(1, i) : 0; },
      [&](Index, Index i) {
        return b / std::sqrt(5) *
               ((set_data(4, 2 * i) < 0 ? -0.75 : 0.75) + 0.25 * set_data(4, 2 * i + 1));
      },
      [](Index k, Index i) { return k == 0 ? 1 : set_data(7, i) / 2; },
      [](Index k, Index i) {
        return k == 0 ? std::copysign(16, set_data(10, 2 * i))
                      : std::exp(2 * set_data(10, 2 * i)) * set_data(10, 2 * i + 1);
      },
      [&](Index k, Index i) {
        const bool is_negative = set_data(12, i) < 0;
        return k == 2 ? (is_negative ? 0.5 : -0.5) : is_negative ? b / 2 * set_data(13, i) : 0;
      },
      [&](Index, Index i) { return b / 2 * set_data(16, i); }};
  for (Index set : range(dot_product_sets)) {
    const Tensor tensor = Tensor::allocate({Fp32, {2, 4, 3}});
    fill_dot_product(tensor, {Op::MATMUL, 1, set, 4, Fp32});
    for (Index i : range(24))
      CHECK(number_at(tensor, i) == doctest::Approx(weights[set](i / 3 % 4, i)).epsilon(1e-6));
  }
}

TEST_CASE(
    "data: DOT_PRODUCT in a descriptor departs from the appendix where Arm's generator does") {
  const DataGen sum{.generator = "DOT_PRODUCT",
                    .type = {Fp32, {3}},
                    .op = Op::REDUCE_SUM,
                    .s = 5,
                    .ks = 3,
                    .out_type = Fp32};
  CHECK(number_at(generate(sum), 0) == doctest::Approx(0x1p63 * set_data(15, 0)));
}

TEST_CASE("data: in set 2, the first weight of each of CONV3D's sums is 1") {
  const Tensor weights = generate({.generator = "DOT_PRODUCT",
                                   .type = {Fp32, {3, 1, 1, 1, 5}},
                                   .op = Op::CONV3D,
                                   .input_pos = 1,
                                   .s = 2,
                                   .ks = 5,
                                   .out_type = Fp32,
                                   .kernel = {1, 1, 1}});
  for (Index i : range(15)) CHECK((number_at(weights, i) == 1) == (i % 5 == 0));
}

TEST_CASE("data: B is a number of the output's type, also for operands in blocks") {
  const auto first_bias = [](DType output) {
    const Tensor bias = Tensor::allocate({Fp32, {1}});
    fill_dot_product(bias, {Op::CONV2D, 2, 1, 3, output});
    return number_at(bias, 0);
  };
  CHECK(first_bias(Fp16) / first_bias(Fp32) ==
        doctest::Approx(255.875 * 255.875 / 0x1p128).epsilon(1e-6).scale(0));
}

TEST_CASE("data: FULL_RANGE counts through the bit patterns, without subnormals") {
  CHECK(Exactly(generate({.generator = "FULL_RANGE", .type = {Int8, {3}}, .start_val = 126})) ==
        are({126, 127, -128}));
  CHECK(Exactly(generate({.generator = "FULL_RANGE", .type = {Fp16, {3}}, .start_val = 0x3FE})) ==
        are({0, 0, 0x1p-14}));
}

TEST_CASE("data: PSEUDO_RANDOM keeps to its range, and gives SCATTER distinct indices") {
  const Numbers values = numbers_of(
      generate({.generator = "PSEUDO_RANDOM", .type = {Int16, {500}}, .range = {-2.5, 3.5}}));
  CHECK(std::ranges::min(values) == -2);
  CHECK(std::ranges::max(values) == 3);
  Numbers indices = numbers_of(generate({.generator = "PSEUDO_RANDOM",
                                         .type = {Int32, {1, 4}},
                                         .op = Op::SCATTER,
                                         .input_pos = 1,
                                         .range = {0, 3}}));
  std::ranges::sort(indices);
  CHECK(are(indices) == are({0, 1, 2, 3}));
}

TEST_CASE("data: named special sets, and descriptions that make no sense") {
  CHECK(Exactly(generate({.generator = "SPECIAL",
                          .type = {Int8, {3}},
                          .special_test_set = "FIRST_MAX_THEN_MINUS_ONES"})) == are({127, -1, -1}));
  CHECK(rules_broken_by([] {
          generate({.generator = "FIXED_DATA", .type = {Int8, {3}}, .data = {1, 2}});
        }) == "data_gen.generator");
  CHECK(rules_broken_by([] {
          generate({.generator = "DOT_PRODUCT",
                    .type = {Fp32, Shape(7, 1)},
                    .op = Op::CONV3D,
                    .input_pos = 1,
                    .ks = 1,
                    .out_type = Fp32,
                    .kernel = Shape(5, 32768)});
        }) == "data_gen.dot_product");
  CHECK(rules_broken_by([] {
          generate({.generator = "FULL_RANGE", .type = {Int8, {Index{1} << 50}}});
        }) == "data_gen.generator");
  CHECK(rules_broken_by([] {
          generate({.generator = "DOT_PRODUCT",
                    .type = {Fp32, {3}},
                    .op = Op::CONV2D,
                    .ks = 1,
                    .out_type = Fp32});
        }) == "data_gen.dot_product");
}

}  // namespace
}  // namespace tosaref::testing
