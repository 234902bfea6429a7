#include "conformance/catalogue/sketch.h"
#include "conformance/suite.h"
#include "schema/tensor/npy.h"
#include "tests/debug/networks.h"

namespace tosaref::testing {
namespace {

using enum DType;
using Json = nlohmann::json;
using Names = std::vector<std::string>;

Names with_status(const Json& diff, const std::string& status) {
  Names names;
  for (const Json& row : diff["tensors"]) {
    if (row["status"] == status) names.push_back(row["tensor"]);
  }
  return names;
}

Names range_of(const Json& row) {
  Names names;
  for (const Json& each : row["range"]) names.push_back(each["tensor"]);
  return names;
}

TEST_CASE_FIXTURE(Bench, "diff: it names the operator of a fault, and the cause") {
  for (const auto& [fault, tensor, cause] : std::vector<std::array<std::string, 3>>{
           {"zero point", "conv/sum", "equal without the input zero point"},
           {"bias", "conv/sum", "equal without the bias"},
           {"border", "conv/sum", R"("equal if padded with 0","only on the border")"},
           {"channel", "conv/sum", "only in channel 17"},
           {"wraps", "conv/out", "wrapped, not saturated"},
           {"counts padding", "pool", "equal if padding is counted"},
           {"no limit", "clamp", "equal without the upper limit"},
           {"table", "table", "index is read as unsigned"},
           {"NCHW", "table", "NCHW"},
           {"rounds twice", "mix/out", "equal under DOUBLE_ROUND"}}) {
    prepare(quantized_network, {fault});
    const Json result = diff();
    const std::string causes = result["first"]["causes"].dump();
    CHECK(with_status(result, "diverges") == Names{tensor});
    CHECK(result["first"]["tensor"] == tensor);
    CHECK_MESSAGE(contains(causes, cause), causes);
  }
}

TEST_CASE_FIXTURE(Bench, "diff: it tells two faults from what they pass on") {
  prepare(quantized_network, {"counts padding", "rounds twice"});
  const Json result = diff();
  CHECK(with_status(result, "equal") == Names{"conv/sum", "conv/out", "wide"});
  CHECK(with_status(result, "diverges") == Names{"pool", "mix/out"});
  CHECK(with_status(result, "inherited") == Names{"clamp", "table", "mix/sum", "sum"});
}

TEST_CASE_FIXTURE(Bench,
                  "diff: with some tensors missing it gives the range, and still the cause") {
  prepare(quantized_network, {"counts padding"});
  keep({"conv_out", "mix_sum", "sum"});
  const Json first = diff()["first"];
  CHECK(range_of(first) == Names{"pool", "clamp", "table", "mix/sum"});
  CHECK(first["causes"][0] == "equal if padding is counted, in the AVG_POOL2D that gives 'pool'");

  // The faulty tensor reaches the sum along another way too.
  prepare(quantized_network, {"wraps"});
  keep({"conv_sum", "pool", "sum"});
  CHECK(diff()["tensors"][2]["overlaps"] == "pool");
}

TEST_CASE_FIXTURE(Bench,
                  "diff: another order of summation is no divergence, and a float fault is") {
  for (const std::set<std::string>& kept :
       {std::set<std::string>{"conv1", "relu", "conv2", "tanh", "total"},
        {"relu", "total"},
        {"total"}}) {
    prepare(float_network, {"another order"});
    keep(kept);
    const Json legal = diff();
    CHECK(legal["first"].is_null());
    CHECK(!with_status(legal, "tolerated").empty());

    prepare(float_network, {"another order", "conv2"});
    keep(kept);
    const Json faulty = diff();
    CHECK(with_status(faulty, "diverges") == Names{kept.contains("conv2") ? "conv2" : "total"});
    CHECK(contains(faulty["first"]["causes"].dump(), "equal without the bias"));
  }
}

TEST_CASE_FIXTURE(Bench, "diff: it follows a loop, and a wrong count does not hang it") {
  prepare(looping_network, {"subtracts"});
  Json result = diff();
  CHECK(result["divergences"] == 1);
  CHECK(result["first"]["region"] == "loop/body");
  CHECK(result["first"]["iteration"] == 0);

  keep({"y"});
  CHECK(std::ranges::count(range_of(diff()["first"]), "doubled") == 3);

  prepare(looping_network, {"subtracts"});
  keep({"loop_body-doubled.1"});
  CHECK(range_of(diff()["first"]) == Names{"doubled", "doubled"});

  prepare(looping_network, {});
  write("device/loop_body-next.1.npy", scalar(Int32, -2e9));
  keep({"loop_body-next.1"});
  result = diff();
  CHECK(result["first"]["tensor"] == "next");
  CHECK(result["first"]["iteration"] == 1);
}

TEST_CASE_FIXTURE(Bench, "diff: an operator that a wrong input makes unpredictable is not blamed") {
  prepare(quantized_network, {"rounds twice"});
  write("device/conv_sum.npy", tensor_of({Int32, {1, 12, 12, 20}}, {0}));
  write("device/wide.npy", tensor_of({Int32, {1, 12, 12, 20}}, {INT32_MAX}));
  const Json result = diff();
  CHECK(with_status(result, "diverges") == Names{"conv/sum", "mix/out", "wide"});
  CHECK(with_status(result, "not judged") == Names{"sum"});
}

/// y = second(first(x), other), with the one input x.
struct Pair : Bench {
  void prepare(Op first, Op second, const Tensor& x, DType result,
               const std::vector<Tensor>& others = {}) const {
    RegionBuilder main;
    std::vector operands{main.add(first, {main.input(x.type, "x")}, x.type)};
    main.region.values[operands[0]].name = "middle";
    for (const Tensor& each : others)
      operands.push_back(main.constant(each, fmt::format("c{}", operands.size())));
    main.output(main.add(second, operands, {result, x.type.shape}), "y");
    REQUIRE(run("rm -rf test device; mkdir device").exit_code == 0);
    write_test(path / "test", {graph_of(main), {x}}, {});
  }
};

TEST_CASE_FIXTURE(Pair, "diff: an estimated allowance hides no gross fault") {
  // One large element must not excuse the small ones.
  Numbers x(64, 0);
  x[0] = 20;
  prepare(Op::EXP, Op::NEGATE, list(Fp32, x), Fp32, {scalar(Fp32, 0), scalar(Fp32, 0)});
  Numbers y(64, -1.01);
  y[0] = -std::exp(20.0);
  write("device/y.npy", list(Fp32, y));
  CHECK(diff()["first"]["added"]["elements"] == 63);

  // One tie must not excuse every bit.
  x.assign(64, 1);
  x[0] = 0;
  prepare(Op::EXP, Op::GREATER, list(Fp32, x), Bool, {scalar(Fp32, 1)});
  y.assign(64, 0);
  write("device/y.npy", list(Bool, y));
  CHECK(diff()["divergences"] == 1);

  // Correctly rounded operators excuse no integer.
  prepare(Op::FLOOR, Op::CAST, list(Fp32, {1.5, 2.5}), Int8);
  write("device/y.npy", list(Int8, {1, 3}));
  CHECK(diff()["divergences"] == 1);
}

TEST_CASE_FIXTURE(Pair, "diff: zeros, subnormals and constants get the blame that is due") {
  prepare(Op::ABS, Op::RECIPROCAL, list(Fp32, {-0.0, 1}), Fp32);
  write("device/middle.npy", list(Fp32, {-0.0, 1}));
  write("device/y.npy", list(Fp32, {-inf, 1}));
  CHECK(with_status(diff(), "diverges") == Names{"middle"});

  prepare(Op::ABS, Op::MUL, list(Fp16, {3e-5, 1}), Fp16, {scalar(Fp16, 100), scalar(Int8, 0)});
  write("device/y.npy", list(Fp16, {0, 100}));
  CHECK(with_status(diff(), "tolerated") == Names{"y"});

  prepare(Op::ABS, Op::ADD, list(Int32, {1, 2}), Int32, {scalar(Int32, 5)});
  write("device/c1.npy", scalar(Int32, -5));
  write("device/y.npy", list(Int32, {-4, -3}));
  CHECK(with_status(diff(), "diverges") == Names{"c1"});

  // A legal cosine below 0 leaves POW without a result.
  prepare(Op::COS, Op::POW, list(Fp32, {1.5707962}), Fp32, {scalar(Fp32, 2)});
  write("device/middle.npy", list(Fp32, {-1e-7}));
  write("device/y.npy", list(Fp32, {999}));
  const Outcome outcome = run("tosaref diff test/desc.json device");
  CHECK(outcome.exit_code == 2);
  CHECK(outcome.text.starts_with("Undecided"));
}

TEST_CASE_FIXTURE(Bench, "diff: a result's file is its own, and a variable's is its last value") {
  RegionBuilder main;
  const TensorType type{Int32, {1}};
  const ValueId state = main.variable("v", type, scalar(Int32, 1).data);
  const ValueId middle = main.declare(type, "a_b");
  main.connect(Op::ADD, {state, main.input(type)}, {state});
  main.connect(Op::ADD, {state, state}, {state});
  main.connect(Op::ADD, {state, state}, {middle});
  main.output(main.add(Op::ADD, {middle, middle}, type), "a/b");
  write_test(path / "test", {graph_of(main), {scalar(Int32, 2)}}, {});
  write("device/a_b.npy", scalar(Int32, 24));
  write("device/v.npy", scalar(Int32, 6));
  write("device/v.0.npy", scalar(Int32, 3));
  CHECK(with_status(diff(), "equal") == Names{"v", "v", "a/b"});

  CHECK(run("tosaref diff test/desc.json device --html device/v.npy").exit_code == 3);
  write("device/v.1.bin", std::string(4, '\0'));
  CHECK(contains(run("tosaref diff test/desc.json device").text, "diff.files"));
}

TEST_CASE_FIXTURE(Bench,
                  "diff: files may be raw, in folders, under other names or in another layout") {
  prepare(quantized_network, {});
  const TensorType maps{Int8, {1, 12, 12, 20}};
  const Tensor pool = read_npy(path / "device/pool.npy", maps).copy();
  const Tensor nchw = tensor_of(
      {Int8, {1, 20, 12, 12}},
      apply(Op::TRANSPOSE, {pool}, {Int8, {1, 20, 12, 12}}, {.perms = {0, 3, 1, 2}}).numbers);
  write("raw/conv/out.bin", as_text(read_npy(path / "device/conv_out.npy", maps).data));
  write("raw/layer 3", as_text(nchw.data));
  write("raw/other.npy", pool);
  REQUIRE(run("rm -r device && mv raw device").exit_code == 0);
  write("map.json",
        "\xEF\xBB\xBF"
        R"({"tensors": {"pool": {"file": "layer 3", "layout": "nchw"}}})");
  Json result = diff("--map map.json");
  CHECK(with_status(result, "equal") == Names{"conv/out", "pool"});
  CHECK(result["unused_files"] == Json{"other.npy"});

  write("device/pool.npy", nchw);
  CHECK(contains(diff()["first"]["causes"].dump(), "NCHW"));

  const auto refusal = [&](const std::string& map) {
    write("map.json", map);
    const Outcome outcome =
        run("tosaref diff test/desc.json device --map map.json --html page.html");
    CHECK(outcome.exit_code == 3);
    CHECK(!has("page.html"));
    return outcome.text;
  };
  CHECK(contains(refusal(R"({"tensors": {"poll": "layer 3"}})"), "no tensor 'poll'"));
  CHECK(contains(refusal(R"({"pool": "layer 3"})"), "the key 'pool'"));
  CHECK(contains(refusal(R"({"layout": "NCHH"})"), "NCHH"));
  CHECK(contains(refusal(R"({"tensors": {"sum": "layer 3"}})"), "2880 bytes"));
  CHECK(contains(refusal(R"({"tensors": {"sum": "absent"}})"), "file.readable"));
  CHECK(contains(refusal(std::string(100'000, '[')), "map.json"));
  CHECK(contains(run("mkdir none; tosaref diff test/desc.json none").text, "diff.tensors"));
}

TEST_CASE_FIXTURE(Bench, "diff: the page keeps names as text, and the overlay names the nodes") {
  prepare(quantized_network, {"channel"});
  REQUIRE(run("mv device '<script>'").exit_code == 0);
  CHECK(run("tosaref diff test/desc.json '<script>' --html page.html --overlay overlay.json")
            .exit_code == 1);
  CHECK(contains(read("page.html"), R"(\u003cscript>)"));
  CHECK(contains(read("page.html"), "heat_maps\":[{"));
  // Four constants come before the convolution.
  CHECK(Json::parse(read("overlay.json"))["main"]["results"]["main/op4"]["value"] > 0);
}

TEST_CASE_FIXTURE(Bench, "diff: in the overlay, an error that is not finite is the largest") {
  RegionBuilder main;
  const TensorType type{Fp32, {2}};
  main.output(main.add(Op::ABS, {main.input(type)}, type), "y");
  write_test(path / "test", {graph_of(main), {list(Fp32, {1, 2})}}, {});
  write("device/y.npy", list(Fp32, {1, nan}));
  CHECK(run("tosaref diff test/desc.json device --overlay overlay.json").exit_code == 1);
  CHECK(Json::parse(read("overlay.json"))["main"]["results"]["main/op0"]["value"] == 1000);
}

TEST_CASE_FIXTURE(Bench, "diff: it names the mistakes that go with blocks") {
  RegionBuilder main;
  const TensorType blocks{BlockFp4E2M1, {1, 2, 64}};
  const ValueId x = main.add(Op::CAST, {main.input({Fp32, blocks.shape})}, blocks);
  main.region.values[x].name = "blocks";
  const ValueId zero = main.constant(scalar(Fp32, 0));
  main.output(main.add(Op::MATMUL_T, {x, x, zero, zero}, {Fp32, {1, 2, 2}}), "y");
  write_test(path / "test", {graph_of(main), {tensor_of({Fp32, blocks.shape}, {30, 2})}}, {});

  // 30 and 2 are 4 and 0 under the right scale of 8.
  write("device/y.npy", tensor_of({Fp32, {1, 2, 2}}, {32 * 4 * 4}));
  write("device/blocks.npy", tensor_of(blocks, {30, 2}));
  CHECK(diff()["first"]["causes"][0] == "equal without the scales of the blocks");
}

TEST_CASE_FIXTURE(Bench, "diff: values that go with the device's own scale are tolerated") {
  const LoneOperator cast(Op::CAST_TO_BLOCK_SCALED, {tensor_of({Fp32, {32}}, {24, 8})},
                          {{Fp4E2M1, {32}}, {Fp8UE8M0, {1}}}, {.block_size = 32});
  write_test(path / "test", cast.test_case(), {});
  write("device/result-0.npy", tensor_of({Fp4E2M1, {32}}, {3, 1}));
  write("device/result-1.npy", scalar(Fp8UE8M0, 8));
  CHECK(diff()["first"].is_null());
  write("device/result-1.npy", scalar(Fp8UE8M0, 4));
  CHECK(diff()["first"]["tensor"] == "result-0");
}

TEST_CASE_FIXTURE(Bench,
                  "diff: behind a cast to fp4, zeros are no match, and raw blocks are read") {
  RegionBuilder main;
  const TensorType blocks{BlockFp4E2M1, {1, 2, 32}};
  const Tensor input = tensor_of({Fp32, blocks.shape}, {5.1, -2.2, 0.9, 3.3});
  const ValueId x = main.add(Op::CAST, {main.input(input.type)}, blocks);
  main.region.values[x].name = "x";
  main.output(main.add(Op::CAST, {x}, input.type), "y");
  write_test(path / "test", {graph_of(main), {input}}, {});
  write("device/y.npy", tensor_of(input.type, {0}));
  CHECK(run("tosaref diff test/desc.json device").exit_code != 0);

  // 6, -2, 1 and 3, with each pair swapped.
  std::string bytes;
  while (bytes.size() < 32) bytes += "\x7C\x25";
  write("device/x.bin", bytes);
  CHECK(contains(run("tosaref diff test/desc.json device").text, "file      device/x_scale.bin"));
  write("device/x_scale.bin", "\x7F\x7F");
  CHECK(contains(diff()["first"]["causes"].dump(), "high bits"));
}

}  // namespace
}  // namespace tosaref::testing
