// What stands in for Arm's libraries, through the public headers alone.

#include <doctest/doctest.h>
#include <tosaref_arm.h>

#include <cmath>
#include <tosaref_model_runner.hpp>

namespace {

using Bytes = std::vector<std::uint8_t>;
using TosaReference::IModelRunner;

std::string config_with(const std::string& entry) {
  return R"({"version": "0.1", "tensors": {"x": {)" + entry + "}}}";
}

std::optional<Bytes> fixed_data(const std::string& type, const std::string& data,
                                std::size_t size) {
  const std::string config =
      config_with(R"("generator": "FIXED_DATA", "shape": [2], "data_type": ")" + type +
                  R"(", "fixed_data_info": {"data": )" + data + "}");
  Bytes bytes(size, 0xAA);
  return tgd_generate_data(config.c_str(), "x", bytes.data(), size) ? std::optional(bytes)
                                                                    : std::nullopt;
}

TEST_CASE("arm: generated data is packed as in a graph, and padded with zeros") {
  CHECK(fixed_data("INT4", "[1, -2]", 2) == Bytes{0xE1, 0});
  CHECK(fixed_data("INT48", "[1, -2]", 12) ==
        Bytes{1, 0, 0, 0, 0, 0, 0xFE, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF});
  CHECK(fixed_data("SHAPE", "[3, 256]", 8) == Bytes{3, 0, 0, 0, 0, 1, 0, 0});
  CHECK(fixed_data("FP16", "[1]", 4) == Bytes{0, 0x3C, 0, 0x3C});
  CHECK_FALSE(fixed_data("FP16", "[1]", 3));
  CHECK_FALSE(fixed_data("FP17", "[1]", 4));
}

TEST_CASE("arm: special values of separate calls keep the operator's REQUIREs") {
  constexpr std::size_t count = 400;
  const auto operands_of = [](const std::string& op) {
    const std::string rest =
        R"(, "generator": "SPECIAL", "data_type": "INT32", "shape": [400], "op": ")" + op + R"("})";
    const std::string config =
        R"({"tensors": {"a": {"input_pos": 0)" + rest + R"(, "b": {"input_pos": 1)" + rest + "}}";
    std::array<std::array<std::int32_t, count>, 2> operands{};
    CHECK(tgd_generate_data(config.c_str(), "a", operands[0].data(), sizeof(operands[0])));
    CHECK(tgd_generate_data(config.c_str(), "b", operands[1].data(), sizeof(operands[1])));
    return operands;
  };
  const auto [a, b] = operands_of("ADD");
  CHECK(std::ranges::count(a, INT32_MAX) > 0);
  for (std::size_t i = 0; i < count; ++i)
    CHECK(std::in_range<std::int32_t>(std::int64_t{a[i]} + b[i]));
  CHECK(std::ranges::count(operands_of("INTDIV")[1], 0) == 0);
  const auto shifts = operands_of("LOGICAL_LEFT_SHIFT")[1];
  for (const std::int32_t shift : shifts) CHECK((shift >= 0 && shift < 32));
}

TEST_CASE("arm: the generator answers a bad request with false") {
  Bytes room(8);
  for (const std::string& config :
       {std::string(), std::string("[]"), std::string(100'000, '['), config_with("")})
    CHECK_FALSE(tgd_generate_data(config.c_str(), "x", room.data(), room.size()));
  CHECK_FALSE(tgd_generate_data(config_with("").c_str(), "y", room.data(), room.size()));
  CHECK_FALSE(tgd_generate_data(nullptr, nullptr, nullptr, 0));
}

template <class T>
tosa_tensor_t scalar(tosa_datatype_t type, const T& value) {
  static constexpr std::int32_t one = 1;
  return {"x", &one, 1, type, reinterpret_cast<const std::uint8_t*>(&value), sizeof(T)};
}

TEST_CASE("arm: the verifier allows the stated error and no more") {
  const double exact = 1;
  const tosa_tensor_t reference = scalar(tosa_datatype_fp64_t, exact);
  const auto passes = [&](const std::string& mode, float value, const tosa_tensor_t* bounds) {
    const tosa_tensor_t result = scalar(tosa_datatype_fp32_t, value);
    const std::string config = config_with(R"("data_type": "FP32", "mode": )" + mode);
    return tvf_verify_data(&reference, bounds, &result, config.c_str());
  };
  const std::string two_ulps = R"("ULP", "ulp_info": {"ulp": 2})";
  CHECK(passes(two_ulps, 1 + 0x2p-23F, nullptr));
  CHECK_FALSE(passes(two_ulps, 1 + 0x3p-23F, nullptr));
  CHECK_FALSE(passes(two_ulps, NAN, nullptr));

  const double quarter = 0.25;
  const tosa_tensor_t bounds = scalar(tosa_datatype_fp64_t, quarter);
  CHECK(passes(R"("PRECOMPUTED")", 1.25F, &bounds));
  CHECK_FALSE(passes(R"("PRECOMPUTED")", 1.26F, &bounds));
  CHECK_FALSE(passes(R"("PRECOMPUTED")", 1, nullptr));
}

TEST_CASE("arm: the verifier refuses another type or shape") {
  const std::int32_t five = 5;
  const std::string config = config_with(R"("data_type": "INT32", "mode": "EXACT")");
  const tosa_tensor_t right = scalar(tosa_datatype_int32_t, five);
  CHECK(tvf_verify_data(&right, nullptr, &right, config.c_str()));
  tosa_tensor_t wrong = scalar(tosa_datatype_fp32_t, five);
  CHECK_FALSE(tvf_verify_data(&right, nullptr, &wrong, config.c_str()));
  wrong = right;
  wrong.num_dims = 0;
  CHECK_FALSE(tvf_verify_data(&right, nullptr, &wrong, config.c_str()));
  CHECK_FALSE(tvf_verify_data(&right, nullptr, nullptr, config.c_str()));
  CHECK_FALSE(tvf_verify_data(&right, nullptr, &right, nullptr));
}

/// y = op(x), where both have this MLIR type.
IModelRunner runner_of(const std::string& op, const std::string& type,
                       const func_config_t& config = {},
                       GraphStatus wanted = GraphStatus::TOSA_VALID) {
  const std::string text = "func.func @main(%x: " + type + ") -> (" + type +
                           " {tosa.tensor_name = \"y\"}) {\n %y = tosa." + op + " %x : (" + type +
                           ") -> " + type + "\n return %y : " + type + "\n}";
  IModelRunner runner(config, {nullptr});
  CHECK(runner.initialize(text.data(), text.size()) == wanted);
  return runner;
}

template <class Out, class In>
std::vector<Out> through(const std::string& type, const std::vector<In>& values) {
  IModelRunner runner = runner_of("identity", "tensor<2x" + type + ">");
  if (runner.setInput("x", values) != 0) return {};
  CHECK(runner.run() == GraphStatus::TOSA_VALID);
  return runner.getOutput<Out>("y");
}

TEST_CASE("arm: IModelRunner converts integers and fp16 by value, and copies other bits") {
  using Ints = std::vector<std::int32_t>;
  using Halves = std::vector<std::uint16_t>;
  CHECK(through<std::int32_t>("i8", Ints{-128, 200}) == Ints{-128, -56});
  CHECK(through<std::int32_t>("i4", Ints{1, -2}) == Ints{1, -2});
  CHECK(through<std::int64_t>("i48", Ints{1, -2}) == std::vector<std::int64_t>{1, -2});
  CHECK(through<bool>("i1", Bytes{0, 200}) == std::vector{false, true});
  CHECK(through<std::uint8_t>("i1", std::vector{true, false}) == Bytes{1, 0});
  CHECK(through<std::uint16_t>("f16", std::vector{1.1F, -2.F}) == Halves{0x3C66, 0xC000});
  CHECK(through<float>("f16", Halves{0x3800, 0xC000}) == std::vector{0.5F, -2.F});

  CHECK(through<std::int32_t>("i8", Ints{0, 256}).empty());
  CHECK(through<std::int32_t>("i8", Ints{0, -129}).empty());
  CHECK(through<std::int32_t>("i8", Ints{0}).empty());
  CHECK(through<std::int8_t>("i32", Ints{0, 0}).empty());
  CHECK(through<float>("f32", Ints{0, 0}).empty());
  CHECK(through<std::int32_t>("f32", std::vector{0.F, 0.F}).empty());
}

TEST_CASE("arm: IModelRunner takes raw bytes, runs again, and reports each status") {
  IModelRunner runner = runner_of("abs", "tensor<1xi32>");
  CHECK(runner.run() == GraphStatus::TOSA_ERROR);
  Bytes bytes{0, 0, 0, 0x80};
  CHECK(runner.setInput("z", bytes.data(), 4) == 1);
  CHECK(runner.setInput("x", bytes.data(), 3) == 1);
  CHECK(runner.setInput("x", bytes.data(), 4) == 0);
  CHECK(runner.run() == GraphStatus::TOSA_UNPREDICTABLE);
  CHECK(runner.getOutput("y", bytes.data(), 4) == 1);
  CHECK(runner.setInput("x", std::vector{-258}) == 0);
  CHECK(runner.run() == GraphStatus::TOSA_VALID);
  CHECK(runner.getOutput("y", bytes.data(), 4) == 0);
  CHECK(bytes == Bytes{2, 1, 0, 0});

  CHECK(runner_of("abs", "tensor<1xi8>", {}, GraphStatus::TOSA_ERROR).run() ==
        GraphStatus::TOSA_ERROR);
  const std::string of_rank_7 = "tensor<1x1x1x1x1x1x1xi32>";
  runner_of("abs", of_rank_7, {}, GraphStatus::TOSA_ERROR);
  CHECK(
      runner_of("abs", of_rank_7, {.validate_only = 1, .tosa_level = func_config_t::NONE}).run() ==
      GraphStatus::TOSA_VALID);
}

TEST_CASE("arm: IModelRunner keeps values and scales apart") {
  IModelRunner runner =
      runner_of("identity", "tensor<64x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f8E4M3FN>>");
  Bytes values(64, 0x38);
  values.back() = 0xC0;
  CHECK(runner.setInput("x", values, Bytes{127}) == 1);
  CHECK(runner.setInput("x", values, Bytes{127, 130}) == 0);
  CHECK(runner.run() == GraphStatus::TOSA_VALID);
  const auto planes = runner.getOutput<std::uint8_t, std::uint8_t>("y");
  CHECK(planes.values == values);
  CHECK(planes.scales == Bytes{127, 130});
}

}  // namespace
