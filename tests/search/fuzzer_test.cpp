#include "conformance/catalogue/random_graph.h"
#include "ops/node.h"
#include "tests/conformance/small_suite.h"

namespace tosaref::testing {
namespace {

using Json = nlohmann::json;

/// A device with one fault: it reads GREATER_EQUAL as GREATER.
constexpr const char* strict_device = R"(
  tosaref convert "$(dirname "$1")/test.tosa" - | sed s/tosa.greater_equal/tosa.greater/ >"$2/g.mlir"
  tosa_reference_model --test_desc "$1" --tosa_file "$2/g.mlir" --output_dir "$2")";

TEST_CASE("fuzz: each graph is valid, within the profile, and of 2 to 30 operators") {
  for (Index seed : range(100)) {
    INFO(seed);
    Random random(seed);
    const Features offered = seed % 2 == 0 ? pro_int : pro_fp | ext_controlflow;
    const TestCase test = random_device_graph(random, {offered});
    CHECK(attempt([&] { run(test.graph, test.inputs, {.offered = offered}); }).empty());
    const Index operators =
        std::ranges::count_if(test.graph.regions.front().nodes,
                              [](const Node& node) { return !is_constant_node(node.op); });
    CHECK((operators >= 2 && operators <= 30));
  }
}

TEST_CASE_FIXTURE(Folder, "fuzz: it finds a fault, and reduces it once") {
  write("device.sh", strict_device);
  const Outcome outcome =
      run("tosaref fuzz --sut 'sh device.sh {desc} {output_dir}' --profile PRO-INT --count 12 "
          "--operator greater_equal,maximum");
  CHECK_MESSAGE((outcome.exit_code == 1 && contains(outcome.text, "1 distinct fault")),
                outcome.text);
  CHECK(Json::parse(read("fuzz-report/results.json"))["failed"] > 1);
  const std::string report = run("cat fuzz-report/failures/*/report.mlir").text;
  CHECK_MESSAGE(contains(report, "tosa.greater_equal"), report);
  CHECK(contains(report, "bool[]: 1"));
  CHECK(!contains(report, "tosa.maximum"));
}

TEST_CASE_FIXTURE(Folder, "fuzz: a command that takes MLIR is repeated with MLIR") {
  CHECK(run("tosaref fuzz --sut 'false {desc} {output_dir}' --mlir generic --count 1").exit_code ==
        1);
  const std::string results = read("fuzz-report/results.json");
  CHECK_MESSAGE(contains(results, "--mlir generic"), results);
}

TEST_CASE_FIXTURE(Folder, "fuzz: a seed repeats a run, and a run resumes") {
  const std::string fuzz =
      R"x(tosaref fuzz --sut 'cksum <"$(dirname {desc})/test.tosa" >>sums; exit 77 # {output_dir}' )x";
  std::ignore = run(fuzz + "--count 4 -j 1; " + fuzz +
                    "--count 9 --resume -j 1; sort -u sums >parts; rm sums");
  std::ignore = run(fuzz + "--count 9 -j 3; sort -u sums >whole");
  CHECK(std::ranges::count(read("whole"), '\n') == 9 + 3);  // with the trivial graphs
  CHECK(read("parts") == read("whole"));
  CHECK(contains(run(fuzz + "--seed 2 --resume").text, "results.same_run"));
}

TEST_CASE_FIXTURE(
    Folder, "suite: random graphs and rewrites raise no alarm on a device that takes freedoms") {
  const std::string device = " --sut 'mutant free:any {desc} {output_dir}'";
  const Outcome outcome =
      run("tosaref fuzz --count 1000 --extension EXT-BF16,EXT-CONTROLFLOW" + device);
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
  CHECK(run("tosaref fuzz --count 30 --bit_exact --shrink_runs 0" + device).exit_code == 1);
  CHECK(run("tosaref fuzz --count 1000 --bit_exact --tosa_version 1.1 --extension EXT-INT64")
            .exit_code == 0);
  const Outcome rewrites =
      run("tosaref generate suite --name rewrites/ && tosaref conform suite" + device);
  CHECK_MESSAGE(rewrites.exit_code == 0, rewrites.text);
}

TEST_CASE_FIXTURE(Folder, "reduce: it shrinks shapes, ranks, attributes and values") {
  write("g.mlir", R"(
    func.func @main(%x: tensor<2x9x9x5xi8>) -> tensor<2x4x4x5xi8> {
      %y = tosa.max_pool2d %x kernel([3, 3]) stride([2, 2]) pad([0, 0, 0, 0]) : (tensor<2x9x9x5xi8>) -> tensor<2x4x4x5xi8>
      %z = tosa.bitwise_not %y : (tensor<2x4x4x5xi8>) -> tensor<2x4x4x5xi8>
      return %z : tensor<2x4x4x5xi8>
    })");
  const auto report_for = [&](const std::string& name) {
    const Outcome outcome = run(fmt::format(
        R"x(tosaref reduce g.mlir --output_dir {0} --mlir llvm24 --sut '! grep -q {0} "$(dirname {{desc}})/test.mlir" && {1}')x",
        name, model));
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.text);
    return read(name + "/report.mlir");
  };
  const std::string pool = report_for("max_pool2d");
  CHECK_MESSAGE(contains(pool, "kernel([1, 1]) stride([1, 1])"), pool);
  CHECK(contains(pool, "int8[1, 1, 1, 1]: 0"));
  CHECK(contains(report_for("bitwise_not"), "int8[]: 0"));
}

}  // namespace
}  // namespace tosaref::testing
