// Each limit is worked out from the specification's formula, and tried from both sides.

#include "verif/judgement.h"

#include "core/planes.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

bool passes(DType dtype, double result, double reference, const Accuracy& accuracy,
            double bounds = 0) {
  const DType precise = is_floating_point(dtype) ? Fp64 : dtype;
  return judge(scalar(dtype, result), scalar(precise, reference), scalar(precise, bounds), accuracy)
      .passes();
}

TEST_CASE("verifier: EXACT") {
  CHECK(passes(Int48, 0x1p46, 0x1p46, {}));
  CHECK(!passes(Int48, 0x1p46 + 1, 0x1p46, {}));
  CHECK(passes(Fp16, -0.0, 0, {}));
  CHECK(passes(Fp16, nan, nan, {}));
  CHECK(!passes(Fp16, inf, nan, {}));
  CHECK(!passes(Fp16, -inf, inf, {}));
  CHECK(passes(Fp16, 0, 0x1p-15, {}));
  CHECK(!passes(Fp16, 0, 0x1p-14, {}));
  CHECK(!passes(Fp8E5M2, 0, 0x1p-15, {}));
}

TEST_CASE("verifier: ULP, also asymmetric and at the top of the range") {
  const Accuracy half{.mode = Accuracy::ulps, .ulp = 0.5};
  CHECK(passes(Fp16, 2050, 2049, half));
  CHECK(!passes(Fp16, 2050, 2048.99, half));
  CHECK(passes(Fp16, inf, 65520, half));
  CHECK(!passes(Fp16, inf, 65000, half));
  CHECK(passes(Fp8E4M3, nan, 1000, half));
  CHECK(!passes(Fp8E4M3, 448, 1000, half));
  const Accuracy cast{.mode = Accuracy::ulps, .ulp = 0.5, .ulp_lower = 1};
  CHECK(passes(Fp16, -2048, -2049.9, cast));
  CHECK(!passes(Fp16, -2050, -2048.1, cast));
}

TEST_CASE("verifier: ABS_ERROR, relative to the result or to the bounds") {
  const Accuracy exp{.mode = Accuracy::abs_error, .base_bound = 1};
  CHECK(passes(Fp16, 1027, 1024, exp, 2));
  CHECK(!passes(Fp16, 1028, 1024, exp, 2));
  const Accuracy log{.mode = Accuracy::abs_error, .lower_bound = 0.5};
  CHECK(passes(Fp16, 0x1p-11, 0, log, 5));
  CHECK(!passes(Fp16, 0x1.1p-11, 0, log, 5));
  const Accuracy sin{.mode = Accuracy::abs_error,
                     .base_bound = 2,
                     .normal_divisor = 2,
                     .bound_as_magnitude = true};
  CHECK(passes(Fp16, 0.75, 0.5, sin, -4));
  CHECK(!passes(Fp16, 0.76, 0.5, sin, -4));
  // bf16 has 7 fraction bits, and 2 * 2^-3.5 is 0.177.
  CHECK(passes(Bf16, 0.17, 0, sin, 1));
  CHECK(!passes(Bf16, 0.18, 0, sin, 1));
}

TEST_CASE("verifier: MAX_RELATIVE, REDUCE_PRODUCT and PRECOMPUTED") {
  const Accuracy resize{
      .mode = Accuracy::max_relative, .max = 1024, .scale = 0.006, .ulp_bound = 20};
  CHECK(passes(Fp32, 7, 1, resize));
  CHECK(!passes(Fp32, 7.2, 1, resize));
  CHECK(passes(Fp16, 21, 1, resize));
  CHECK(!passes(Fp16, 21.1, 1, resize));
  CHECK(passes(Fp16, 1026, 1024, {.mode = Accuracy::reduce_product, .n = 4}));
  CHECK(!passes(Fp16, 1027, 1024, {.mode = Accuracy::reduce_product, .n = 4}));
  CHECK(passes(Fp32, 3, 1, {Accuracy::precomputed}, 2));
  CHECK(!passes(Fp32, 3.01, 1, {Accuracy::precomputed}, 2));
}

TEST_CASE("verifier: FP_SPECIAL and RESCALE_INEXACT") {
  const Accuracy special{Accuracy::fp_special};
  CHECK(passes(Fp32, 9, 1, special));
  CHECK(!passes(Fp32, -1, 1, special));
  CHECK(!passes(Fp32, inf, 1, special));
  CHECK(!passes(Fp32, nan, inf, special, inf));
  CHECK(passes(Fp32, nan, inf, special, nan));
  CHECK(passes(Int8, 128, 127, {.mode = Accuracy::rescale_inexact, .unsigned_data = true}, 128));
  CHECK(!passes(Int8, 126, 127, {.mode = Accuracy::rescale_inexact, .unsigned_data = true}, 128));
  CHECK(rules_broken_by([&] { passes(Int8, 1, 1, special); }) == "compliance.mode");
}

TEST_CASE("verifier: DOT_PRODUCT limits each error, their bias and their variance") {
  // With bounds of 2048 in fp16, the unit of error is 1.
  const auto judged = [](const Numbers& errors, Index data_set) {
    Accuracy accuracy{.mode = Accuracy::dot_product, .data_set = data_set};
    accuracy.set_ksb(1);
    return judge(tensor_of({Fp16, {1000}}, errors), tensor_of({Fp64, {1000}}, {0}),
                 tensor_of({Fp64, {1000}}, {2048}), accuracy);
  };
  CHECK(judged({2, -2, 0, 0, 0}, 3).passes());
  CHECK(judged({2.01, 0, 0, 0, 0}, 0).failing == 200);
  CHECK(judged({nan, 0}, 0).failing == 500);
  CHECK(contains(to_string(judged({1.27, -1.27}, 0)), "vary too much"));
  CHECK(judged({0.126}, 3).passes());
  CHECK(contains(to_string(judged({0.127}, 3)), "biased"));
  CHECK(judged({0.127}, 2).passes());
}

TEST_CASE("verifier: the worst elements come first") {
  const Judgement judgement =
      judge(tensor_of({Int8, {2, 2}}, {1, 5, 0, -9}), tensor_of({Int8, {2, 2}}, {0}), {}, {});
  CHECK(judgement.failing == 3);
  CHECK(judgement.worst[0].offset == 3);
  CHECK(judgement.worst[0].error == 9);
  CHECK(contains(to_string(judgement), "[1, 1]"));
}

TEST_CASE_FIXTURE(Folder, "tosa_verify: Arm's flags and exit codes") {
  REQUIRE(run("tosaref generate s --name exp_fp32_random && cp s/*/*/*/* . && tosa_reference_model "
              "-p 1 --output_dir ref && tosa_reference_model")
              .exit_code == 0);
  const auto verify = [&](const char* result, const char* reference,
                          const char* rest = "--bnd_result_file ref/bounds_result-0.npy") {
    return run(fmt::format(
        "tosa_verify --test_desc desc.json --imp_result_file {} --ref_result_file {} {}", result,
        reference, rest));
  };
  CHECK(verify("result-0.npy", "ref/result-0.npy").text == "Test results: Pass - compliant\n");
  const Outcome wrong = verify("input-0.npy", "ref/result-0.npy");
  CHECK(wrong.exit_code == 2);
  CHECK(contains(wrong.text, "fail the ABS_ERROR check"));
  CHECK(verify("absent.npy", "ref/result-0.npy").exit_code == 1);
  CHECK(verify("result-0.npy", "result-0.npy").exit_code == 2);
  CHECK(verify("result-0.npy", "ref/result-0.npy", "").exit_code == 2);
}

TEST_CASE("verifier: a block may have the next scale, if its values go with that one") {
  const auto judged = [](double value, double scale) {
    const auto block = [](DType values, DType scales, double each, double factor) {
      return join_planes({tensor_of({values, {32}}, {each}), scalar(scales, factor)});
    };
    return judge(block(Fp4E2M1, Fp8UE8M0, value, scale), block(Fp64, Fp64, 3.25, 8), {},
                 {.mode = Accuracy::ulps, .ulp = 1})
        .passes();
  };
  CHECK(judged(3, 8));
  CHECK(judged(4, 8));
  CHECK(!judged(2, 8));
  CHECK(judged(1.5, 16));
  CHECK(!judged(3, 16));
  CHECK(!judged(1, 32));
}

TEST_CASE("verifier: FROM_BLOCK allows an ULP, and int64 no error at all") {
  CHECK(passes(Bf16, 1032, 1024, {Accuracy::from_block}, 256));
  CHECK(!passes(Bf16, 1040, 1024, {Accuracy::from_block}, 256));
  const auto long_one = [](Index value) { return Tensor{{Int64, {1}}, shape_of({value}).data}; };
  CHECK(!judge(long_one(INT64_MAX), long_one(INT64_MAX - 1), {}, {}).passes());
}

TEST_CASE("verifier: with bounds, REDUCE_PRODUCT allows what another order of the factors gives") {
  const Accuracy any_order{.mode = Accuracy::reduce_product, .n = 4, .allows_any_order = true};
  // 2^10 * 2^10 * 2^-10 * 2^-10 can overflow in fp16, but cannot reach 0.
  CHECK(passes(Fp16, inf, 1, any_order, 0x1p20));
  CHECK(!passes(Fp16, -inf, 1, any_order, 0x1p20));
  CHECK(!passes(Fp16, 0, 1, any_order, 0x1p20));
  CHECK(!passes(Fp16, nan, 1, any_order, 0x1p20));
  // Its partial product of 2^-20 has only five bits.
  CHECK(passes(Fp16, 1.125, 1, any_order, 0x1p20));
  CHECK(!passes(Fp16, 1.25, 1, any_order, 0x1p20));
  CHECK(passes(Fp16, 0, 1, any_order, 0x1p28));
  CHECK(passes(Fp16, nan, 1, any_order, 0x1p28));
  CHECK(!passes(Fp16, 1.125, 1, any_order, 4));
  CHECK(!passes(Fp16, 1, 1, any_order, 0.5));
  // Two tiny factors give 0, and an infinite one then NaN.
  CHECK(passes(Fp16, nan, inf, any_order, inf));
}

}  // namespace
}  // namespace tosaref::testing
