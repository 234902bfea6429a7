// Each verdict is worked out from the operator's precision requirement in the specification.
#include "verif/requirement.h"

#include "core/planes.h"
#include "harness/test_folder.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;
using enum Op;

LoneOperator use(Op op, const std::vector<Tensor>& inputs, DType output,
                 const Attributes& attributes = {}) {
  LoneOperator lone(op, inputs, {{output}}, attributes);
  lone.derive_output_shapes();
  return lone;
}

bool allows(const LoneOperator& lone, const Tensor& result) {
  return judge_operator(lone, {result}, lone.run(), 0).passes();
}
bool allows(const LoneOperator& lone, const Numbers& result) {
  return allows(lone, tensor_of(lone.outputs[0].type, result));
}

TEST_CASE(
    "requirement: a float CAST keeps its sign, does not saturate, and overflows only past the "
    "range") {
  const auto casts = [](double input, DType to, double result) {
    return allows(use(CAST, {scalar(Fp32, input)}, to), Numbers{result});
  };
  CHECK(casts(-0.0, Fp16, -0.0));
  CHECK(!casts(-0.0, Fp16, 0));
  CHECK(!casts(-1e-30, Fp16, 0));
  CHECK(casts(-0x1p-15, Fp16, -0.0));
  CHECK(!casts(0x1p-8, Fp8E4M3, 0));
  CHECK(casts(2049.9, Fp16, 2048));
  CHECK(!casts(2048.1, Fp16, 2050));
  CHECK(!casts(65519, Fp16, inf));
  CHECK(!casts(448, Fp8E4M3, nan));
  // Towards zero this gives the largest number, and to nearest infinity.
  CHECK((casts(65535, Fp16, 65504) && casts(65535, Fp16, inf)));
  CHECK(!casts(65535, Fp16, -inf));
  CHECK(!casts(65536, Fp16, 65504));
  CHECK(!casts(65536, Fp8E5M2, 57344));
  CHECK((casts(-inf, Fp8E4M3, nan) && !casts(-inf, Fp8E4M3, -448) && !casts(inf, Fp16, nan)));
}

TEST_CASE("requirement: under a scale that is too small, no value of a block is near enough") {
  const auto scaled = [](DType dtype, double value, double scale) {
    const LoneOperator cast = use(CAST, {tensor_of({Fp32, {32}}, {1.5})}, dtype);
    const TensorType& type = cast.outputs[0].type;
    return allows(cast, join_planes({tensor_of(value_plane(type), {value}),
                                     tensor_of(scale_plane(type), {scale})}));
  };
  CHECK((scaled(BlockMxInt8, 1.5, 1) && scaled(BlockMxInt8, 0.75, 2)));
  CHECK(!scaled(BlockMxInt8, 127.0 / 64, 0.5));
  CHECK(!scaled(BlockMxInt8, 127.0 / 64, 0x1p-127));
  CHECK(!scaled(BlockFp8E5M2, inf, 0x1p-100));
  CHECK(!scaled(BlockFp4E2M1, 6, nan));
}

TEST_CASE("requirement: fp8e4m3 has no infinity that could lift the limit on a mean") {
  const Tensor zero = scalar(Fp8E4M3, 0);
  const LoneOperator pool =
      use(AVG_POOL2D, {tensor_of({Fp8E4M3, {1, 2, 2, 1}}, {448}), zero, zero}, Fp8E4M3,
          {.kernel = {2, 2}, .stride = {1, 1}, .pad = Shape(4), .acc_type = Fp16});
  CHECK(allows(pool, Numbers{416}));
  CHECK(!allows(pool, Numbers{320}));
}

TEST_CASE("requirement: subnormal inputs may be flushed, all of them or none") {
  const LoneOperator ceil = use(CEIL, {list(Fp16, {0x1p-20, 0x1p-15, 0x1p-14})}, Fp16);
  CHECK((allows(ceil, Numbers{1, 1, 1}) && allows(ceil, Numbers{0, 0, 1})));
  CHECK((!allows(ceil, Numbers{0, 1, 1}) && !allows(ceil, Numbers{0, 0, 0})));
  CHECK(allows(use(GREATER, {scalar(Fp32, 1e-40), scalar(Fp32, 0)}, Bool), Numbers{0}));
  CHECK(!allows(use(CAST, {scalar(Fp8E5M2, 0x1p-16)}, Fp32), Numbers{0}));
  // 0 to a negative power is undefined.
  const LoneOperator power = use(POW, {list(Fp32, {1e-40, 4}), list(Fp32, {-0.5, -0.5})}, Fp32);
  CHECK((allows(power, Numbers{nan, 0.5}) && !allows(power, Numbers{nan, 0.6})));
}

TEST_CASE("requirement: a sum whose bound is not finite is free, unless its reference is NaN") {
  const Tensor zero = scalar(Fp32, 0);
  const auto product = [&](double first) {
    return use(
        MATMUL,
        {tensor_of({Fp32, {1, 1, 2}}, {first, 1}), tensor_of({Fp32, {1, 2, 1}}, {1}), zero, zero},
        Fp32);
  };
  CHECK(allows(product(inf), Numbers{nan}));
  CHECK(!allows(product(nan), Numbers{1}));
  CHECK(!allows(product(1), Numbers{nan}));

  // The infinite weights meet only the padding.
  Numbers weights(32, inf);
  weights.resize(64, 1);
  const LoneOperator convolution =
      use(CONV2D_BLOCK_SCALED,
          {tensor_of({Fp8E5M2, {1, 1, 1, 32}}, {1}), tensor_of({Fp8UE8M0, {1, 1, 1, 1}}, {1}),
           tensor_of({Fp8E5M2, {1, 1, 2, 32}}, weights), tensor_of({Fp8UE8M0, {1, 1, 2, 1}}, {1}),
           zero, shape_of({0, 0, 1, 0}), shape_of({1, 1}), shape_of({1, 1})},
          Fp32, {.block_size = block_size});
  CHECK((allows(convolution, Numbers{32}) && allows(convolution, Numbers{nan})));
}

TEST_CASE("requirement: an infinite input lifts the limit on RESIZE") {
  const auto resize = [](double last) {
    return use(RESIZE,
               {tensor_of({Fp32, {1, 1, 2, 1}}, {1, last}), shape_of({1, 1, 2, 2}),
                shape_of({0, 1}), shape_of({0, -1})},
               Fp32, {.mode = ResizeMode::BILINEAR});
  };
  CHECK(allows(resize(3), Numbers{2.01}));
  CHECK(!allows(resize(3), Numbers{nan}));
  CHECK(allows(resize(inf), Numbers{nan}));
}

TEST_CASE("requirement: half of fp32's 23 bits is 11 in the bound of COS") {
  const LoneOperator cosine = use(COS, {scalar(Fp32, 0x1p-20)}, Fp32);
  CHECK(allows(cosine, Numbers{1 - 0.99 * 0x1p-11}));
  CHECK(!allows(cosine, Numbers{1 - 1.01 * 0x1p-11}));
}

TEST_CASE_FIXTURE(Folder,
                  "requirement: conform and diff apply it with the stock entry or none, and "
                  "conform honours a user's own") {
  const TestCase test = use(CAST, {list(Fp32, {-0.0, 1})}, Fp16).test_case();
  write("device/result-0.npy", list(Fp16, {0, 1}));
  const auto exit_codes = [&](const std::optional<Accuracy>& entry) {
    write_test(path / "t", test,
               entry ? TestMeta{.compliance = compliance_for(test.graph, *entry)} : TestMeta{});
    return Numbers{
        static_cast<double>(
            run("tosaref conform t --sut 'cp device/* {output_dir} # {desc}'").exit_code),
        static_cast<double>(run("tosaref diff t/desc.json device").exit_code)};
  };
  CHECK(exit_codes({}) == Numbers{1, 1});
  CHECK(exit_codes(Accuracy{.mode = Accuracy::ulps, .ulp = 0.5, .ulp_lower = 1}) == Numbers{1, 1});
  CHECK(exit_codes(Accuracy{.mode = Accuracy::ulps, .ulp = 3}) == Numbers{0, 1});
}

}  // namespace

}  // namespace tosaref::testing
