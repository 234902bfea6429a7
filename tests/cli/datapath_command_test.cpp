#include "reference_model/files/graph_file.h"
#include "schema/json.h"
#include "tests/analysis/graphs.h"

namespace tosaref::testing {
namespace {

using enum DType;

struct Vendor : Folder {
  void write_datapath(const Path& name, std::string_view entries) const {
    write(name,
          fmt::format(R"({{"format": "tosaref-datapath", "version": 1, "sums": [{}]}})", entries));
  }

  /// net.tosa sums the rows of x.npy.
  void write_sums(const Tensor& x) const {
    Layers net;
    const ValueId sums = net.add(Op::REDUCE_SUM, {net.input(x.type, "x")},
                                 {x.type.dtype, {x.type.shape[0], 1}}, {.axis = 1});
    net.region.values[sums].name = "sums";
    write_graph(path / "net.tosa", net.giving(sums));
    write("x.npy", x);
    write(
        "desc.json",
        R"({"tosa_file": "net.tosa", "ifm_name": ["x"], "ifm_file": ["x.npy"], "ofm_name": ["sums"], "ofm_file": ["sums.npy"]})");
  }
};

TEST_CASE_FIXTURE(Vendor, "datapath: a narrow accumulator gives a valid run, and a count") {
  write_sums(tensor_of({Int32, {3, 2}}, {100, 100, 1, 2, 2e9, 2e9}));
  write_datapath("narrow.json", R"({"accumulator": {"bits": 8, "overflow": "saturate"}})");
  const Outcome outcome = run("tosa_reference_model --test_desc desc.json --datapath narrow.json");
  CHECK(outcome.exit_code == 0);
  CHECK(contains(outcome.text, "2 sums wrapped or saturated"));
  CHECK(read("sums.npy", {Int32, {3, 1}}) == are({127, 3, 127}));
  CHECK(contains(run("tosaref run net.tosa x.npy x.npy --datapath narrow.json").text, "4 sums"));
  CHECK(contains(run("tosaref hex desc.json --output_dir hex --datapath narrow.json").text,
                 "2 sums"));
  CHECK(
      contains(run("tosaref explain desc.json --tensor sums --at 0,0 --datapath narrow.json").text,
               "saturate"));
}

TEST_CASE_FIXTURE(Vendor, "datapath: a wide accumulator overflows in the output") {
  write_sums(tensor_of({Int32, {2, 3}}, {INT32_MAX, 5, 0, INT32_MAX, 5, -9}));
  write_datapath("wide.json", R"({"accumulator": {"bits": 40, "overflow": "saturate"}})");
  CHECK(contains(run("tosa_reference_model --datapath wide.json").text, "1 sum wrapped"));
  CHECK(read("sums.npy", {Int32, {2, 1}}) == are({INT32_MAX, INT32_MAX - 4}));
}

TEST_CASE_FIXTURE(Vendor, "datapath: one that has no effect does not go unnoticed") {
  write_sums(tensor_of({Fp32, {1, 4}}, {1}));
  CHECK(contains(run("tosaref run net.tosa --datapath volta").text, "datapath.unused"));
  CHECK(!contains(run("tosaref run net.tosa --datapath pairwise").text, "datapath.unused"));
  for (const char* entry : {R"("operators": "REDUCE_SUM")", R"("input": "fp8e4m3")"}) {
    write(
        "flush.json",
        fmt::format(
            R"({{"format": "tosaref-datapath", "version": 1, "elementwise": [{{"flush": "inputs", {}}}]}})",
            entry));
    CHECK(contains(run("tosaref run net.tosa --datapath flush.json").text, "datapath.flush"));
  }
}

TEST_CASE_FIXTURE(Vendor, "datapath: diff asks for its bits, and stats shows their cost") {
  // In order, each 1 is lost. Two lanes keep both.
  write_sums(tensor_of({Fp32, {1, 4}}, {0x1p24, 1, 0, 1}));
  write_datapath("lanes.json", R"({"lanes": 2})");
  REQUIRE(run("tosa_reference_model --test_desc desc.json --datapath lanes.json --dump_dir device")
              .exit_code == 0);
  CHECK(read("sums.npy", {Fp32, {1, 1}}) == are({0x1p24 + 2}));
  CHECK(run("tosaref diff desc.json device").exit_code == 0);
  CHECK(run("tosaref diff desc.json device --datapath lanes.json").exit_code == 0);
  write_datapath("plain.json", "{}");
  CHECK(run("tosaref diff desc.json device --datapath plain.json").exit_code == 1);

  const Json stats =
      Json::parse(run("tosaref stats net.tosa x.npy --datapath lanes.json --json").text);
  CHECK(stats["layers"][0]["snr_db"] == 138.47);  // 20 log10(2^24 / 2)
}

TEST_CASE_FIXTURE(Vendor, "datapath: conform judges it, or holds a device to it") {
  REQUIRE(run("tosaref generate suite --operator MATMUL --name matmul_fp32_fp32_fp32_set "
              "--tosa_version 1.0")
              .exit_code == 0);
  const Outcome good = run("tosaref conform suite --datapath pairwise --report_dir good");
  CHECK(good.exit_code == 0);
  CHECK(contains(good.text, "by data set"));
  const Json tests = Json::parse(read("good/results.json"))["tests"];
  CHECK(tests.size() == 6);
  for (const Json& test : tests) CHECK((test["used"] > 0 && test["used"] < 1));

  const Outcome idle = run("tosaref conform suite --datapath volta");
  CHECK(contains(idle.text, "6 skipped"));
  CHECK(idle.exit_code != 0);

  write_datapath("coarse.json",
                 R"({"accumulator": {"format": {"exponent_bits": 8, "fraction_bits": 16}}})");
  CHECK(run("tosaref conform suite --datapath coarse.json --report_dir bad").exit_code == 1);
  CHECK(Json::parse(read("bad/results.json"))["tests"][5]["used"] > 1);

  const std::string device =
      "tosaref conform suite --sut 'tosa_reference_model --test_desc {desc} --output_dir "
      "{output_dir} --datapath fma' ";
  CHECK(run(device + "--bit_exact --datapath fma").exit_code == 0);
  CHECK(run(device + "--bit_exact --datapath pairwise").exit_code == 1);
  CHECK(run(device + "--datapath fma").exit_code == 3);
}

TEST_CASE_FIXTURE(Vendor, "probe: the command writes a file that --datapath reads") {
  write("hidden.json",
        R"({"format": "tosaref-datapath", "version": 1, "elementwise": [{"flush": "output"}],
                           "sums": [{"lanes": 4, "join": "tree"}]})");
  const std::string probe =
      "tosaref probe --operator REDUCE_SUM,MUL --name fp32 --sut 'tosa_reference_model --test_desc "
      "{desc} --output_dir {output_dir} --datapath hidden.json'";
  REQUIRE(run(probe).exit_code == 0);
  const Json found = Json::parse(read("datapath.json"));
  CHECK(found["sums"][0]["lanes"] == 4);
  CHECK(found["sums"][0]["join"] == "tree");
  CHECK(found["elementwise"][0]["flush"] == Json{"output"});
  write_sums(tensor_of({Fp32, {1, 4}}, {0x1p24, 0, 1, 1}));
  CHECK(contains(run("tosaref run net.tosa x.npy --datapath datapath.json").text, "16777218"));
  CHECK(run(probe).exit_code == 3);
  CHECK(found["elementwise"][0]["output"] == "fp32");
  CHECK(run(probe + " --operator MUL flush.json").exit_code == 0);
}

TEST_CASE_FIXTURE(Vendor, "datapath: a bad file gets its key and the legal values") {
  write_sums(tensor_of({Fp32, {1, 4}}, {1}));
  const std::vector<std::array<std::string_view, 3>> cases{
      {R"({"lane": 4})", "sums[0].lane,", "lanes"},
      {R"({}, {"lanes": 0})", "sums[1].lanes is 0", "from 1 to 1024"},
      {R"({"lanes": 3, "join": "halves"})", "join", "power of two"},
      {R"({"accumulator": {"rounding": "rtz"}})", "accumulator.rounding", "toward_zero"},
      {R"({"accumulator": "fp32"})", "sums[0].accumulator", "an object"},
      {R"({"products": "aligned"})", "block.size is missing", "from 1 to 256"},
      {R"({"block": {"size": 4}})", "sums[0].block,", "with rounded products"},
      {R"({"input": "int8"})", "input", "accumulator.bits"},
      {R"({"input": "bfloat"})", "input", "bf16"},
      {R"({"operators": "ADD"})", "operators", "MATMUL"},
      {R"({"order": ["height", "height", "width"]})", "order", "each once"},
      {R"({"lanes": 2}, {"lanes": 4, "accumulator": {}, "lanes": 2})", "\"lanes\" appears twice",
       "once"},
      {R"({"products": "fused", "flush": "products"})", "flush", "only a rounded product"},
      {R"({"flush": true})", "flush", "a list"}};
  for (const auto& [entries, key, legal] : cases) {
    write_datapath("bad.json", entries);
    const Outcome outcome = run("tosaref run net.tosa --datapath bad.json");
    CHECK(outcome.exit_code == 3);
    CHECK_MESSAGE((contains(outcome.text, key) && contains(outcome.text, legal) &&
                   contains(outcome.text, "bad.json")),
                  outcome.text);
  }
  CHECK(contains(run("tosaref run net.tosa --datapath hoper").text, "hopper"));
}

}  // namespace
}  // namespace tosaref::testing
