// Every conversion from and into the draft's narrow types, through the operators that make them.

#include <cmath>

#include "conformance/catalogue/sketch.h"
#include "core/planes.h"
#include "tests/support/oracle.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

constexpr std::array value_types{Fp4E2M1, Fp6E2M3, Fp6E3M2, Fp8E4M3, Fp8E5M2, MxInt8};

Attributes in_blocks() { return {.block_size = block_size}; }

template <class BitsAt>
Tensor with_bits(const TensorType& type, BitsAt bits_at) {
  Tensor tensor = Tensor::allocate(type);
  for (Index i : range(type.shape.count())) tensor.data.data()[i] = std::byte(bits_at(i));
  return tensor;
}

/// The finite numbers of the type that are not negative, in ascending order.
Numbers magnitudes_of(DType dtype) {
  Numbers numbers;
  for (unsigned bits = 0; bits < 1U << (bit_width(dtype) - 1); ++bits) {
    if (std::isfinite(decoded(dtype, bits))) numbers.push_back(decoded(dtype, bits));
  }
  return numbers;
}

double nearest(DType dtype, double x) {
  if (dtype != MxInt8) return rounded_by_mpfr(copy, x, dtype);
  MPFR_DECL_INIT(units, 53);
  mpfr_set_d(units, 64 * x, MPFR_RNDN);
  return static_cast<double>(std::clamp(mpfr_get_si(units, MPFR_RNDN), -128L, 127L)) / 64;
}

/// By CAST, and by CAST_TO_BLOCK_SCALED, which must agree.
Planes to_blocks(DType dtype, const Numbers& numbers) {
  const Tensor input = list(Fp32, numbers);
  const TensorType type{block_scaled_type(dtype), input.type.shape};
  const Planes planes = split_planes(LoneOperator(Op::CAST, {input}, {type}, {}).run().front());
  const std::vector<Tensor> pair = LoneOperator(Op::CAST_TO_BLOCK_SCALED, {input},
                                                {value_plane(type), scale_plane(type)}, in_blocks())
                                       .run();
  CHECK(static_cast<bool>(Exactly(pair[0]) == Exactly(planes.values)));
  CHECK(static_cast<bool>(Exactly(pair[1]) == Exactly(planes.scales)));
  return planes;
}

TEST_CASE("microscaling: every value under every scale, to every type") {
  for (const DType dtype : value_types) {
    const Index patterns = Index{1} << bit_width(dtype);
    const Planes planes{with_bits({dtype, {256, 256}}, [&](Index i) { return i % patterns; }),
                        with_bits({Fp8UE8M0, {256, 8}}, [](Index i) { return i / 8; })};
    for (const DType wide : {Fp32, Bf16, Fp16, Fp8E4M3, Fp8E5M2}) {
      INFO(to_string(dtype), " to ", to_string(wide));
      Numbers expected;
      for (Index i : range(256 * 256)) {
        const double exact = decoded(dtype, i % patterns) * decoded(Fp8UE8M0, i / 256);
        expected.push_back(rounded_by_mpfr(copy, exact, wide));
      }
      const TensorType result{wide, {256, 256}};
      CHECK(static_cast<bool>(apply(Op::CAST, {join_planes(planes)}, result) == are(expected)));
      if (wide != Fp32 && wide != Bf16) continue;
      CHECK(static_cast<bool>(apply(Op::CAST_FROM_BLOCK_SCALED, {planes.values, planes.scales},
                                    result, in_blocks()) == are(expected)));
    }
  }
}

TEST_CASE("microscaling: every value, every tie, and the fp32s on either side of it") {
  for (const DType dtype : value_types) {
    const Numbers magnitudes = magnitudes_of(dtype);
    for (const double scale : {0x1p-100, 1.0, 0x1p90}) {
      INFO(to_string(dtype), " under ", scale);
      Numbers numbers;
      Numbers expected;
      for (Index i : range(1, std::ssize(magnitudes))) {
        const auto tie = static_cast<float>((magnitudes[i - 1] + magnitudes[i]) / 2);
        // The largest value fixes the block's scale.
        Numbers block{magnitudes.back(), magnitudes[i], tie, std::nextafter(tie, 0.F),
                      std::nextafter(tie, 2 * tie)};
        for (Index j : range(5)) block.push_back(-block[j]);
        block.resize(block_size);
        for (const double x : block) {
          numbers.push_back(x * scale);
          expected.push_back(nearest(dtype, x));
        }
      }
      const auto [values, scales] = to_blocks(dtype, numbers);
      CHECK(Exactly(values) == are(expected));
      CHECK(Exactly(scales) == are(Numbers(magnitudes.size() - 1, scale)));
    }
  }
}

TEST_CASE("microscaling: a scale doubles just where the largest value would round out of range") {
  for (const DType dtype : value_types) {
    const Numbers magnitudes = magnitudes_of(dtype);
    const double largest = magnitudes.back();
    const auto tie = static_cast<float>(largest + (largest - magnitudes.end()[-2]) / 2);
    // A tie goes to the even neighbour, and only fp8e4m3's largest value is even.
    const std::array<std::pair<double, int>, 3> cases{{{std::nextafter(tie, 0.F), 0},
                                                       {tie, dtype == Fp8E4M3 ? 0 : 1},
                                                       {std::nextafter(tie, 2 * tie), 1}}};
    Numbers numbers;
    Numbers expected;
    for (int exponent = -126; std::ldexp(tie, exponent) < 0x1p127; ++exponent) {
      for (const auto& [x, more] : cases) {
        numbers.insert(numbers.end(), block_size, std::ldexp(exponent % 2 == 0 ? x : -x, exponent));
        expected.push_back(std::ldexp(1, exponent + more));
      }
    }
    CHECK_MESSAGE(Exactly(to_blocks(dtype, numbers).scales) == are(expected), to_string(dtype));
  }
}

TEST_CASE(
    "microscaling: zeros and subnormals get the least scale, and an infinity or a NaN gets NaN") {
  for (const DType dtype : value_types) {
    Numbers numbers;
    for (const double first : {0.0, 0x1p-149, -inf, nan}) {
      numbers.push_back(first);
      numbers.resize(numbers.size() + block_size - 1);
    }
    CHECK(Exactly(to_blocks(dtype, numbers).scales) == are({0x1p-127, 0x1p-127, nan, nan}));
  }
}

}  // namespace
}  // namespace tosaref::testing
