#include "tests/conformance/small_suite.h"

namespace tosaref::testing {
namespace {

using enum DType;
using Json = nlohmann::json;

TEST_CASE_FIXTURE(Suite, "conform: a device that misbehaves fails that test and no other") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"kill -SEGV $$", "crashed with signal 11"},
      {"sleep 60", "did not finish within 1 s"},
      {"yes", "did not finish within 1 s"},
      {"echo oops; exit 7", "| oops"},
      {"true", "no usable output"},
      {"./missing_tool", "exited with 127"},
      {"echo rubbish >{output_dir}/y.npy", "npy.format"},
      {"mkfifo {output_dir}/y.npy", "a pipe"},
      {"cp suite/t1/x.npy {output_dir}/y.npy", "2 of 3 elements fail"}};
  for (const auto& [fault, message] : faults) {
    const Outcome outcome = conform(
        fmt::format("case {{desc}} in */t1/*) {};; *) {};; esac", fault, model), "--timeout 1");
    CHECK(outcome.exit_code == 1);
    CHECK_MESSAGE((contains(outcome.text, message) && contains(outcome.text, "3 passed, 1 failed")),
                  outcome.text);
  }
}

TEST_CASE_FIXTURE(Suite, "conform: a command that never starts ends the run") {
  const std::string device = "echo >>calls; ./late {desc} {output_dir}";
  const Outcome outcome = conform(device, "-j 1 --report_dir r");
  CHECK(outcome.exit_code == 1);
  CHECK_MESSAGE(contains(outcome.text, "cannot start the device"), outcome.text);
  CHECK(read("calls").size() == 1 + 3);  // the first test, and the trivial graphs
  CHECK(contains(read("r/junit.xml"), "exited with 127"));

  write("late", R"(exec tosa_reference_model --test_desc "$1" --output_dir "$2")");
  CHECK(contains(conform(device).text, "cannot start the device"));
  REQUIRE(run("chmod +x late").exit_code == 0);
  CHECK(contains(conform(device, "--report_dir r --resume").text, "4 passed, 0 failed"));

  const std::string lacks_a_tool =
      fmt::format("case {{desc}} in */t0/*) exit 127;; */suite/*) {};; *) exit 77;; esac", model);
  CHECK(contains(conform(lacks_a_tool, "-j 1").text, "3 passed, 1 failed"));
  const std::string lacks_it_last = fmt::format(
      "case {{desc}} in */t0/*) exit 127;; */suite/*) {};; *) mkdir once && exit 77; exit 127;; "
      "esac",
      model);
  CHECK(contains(conform(lacks_it_last, "-j 1").text, "3 passed, 1 failed"));
}

TEST_CASE_FIXTURE(Suite, "conform: writes nothing into the suite") {
  const std::string before = run("find suite").text;
  CHECK(conform(model).exit_code == 0);
  CHECK(run("tosaref conform suite").exit_code == 0);
  CHECK(run("find suite").text == before);
}

TEST_CASE_FIXTURE(Suite, "conform: a test's name stays text in the command and in every report") {
  add("a b'$(touch hit)\"<script>&\x01\xFF");
  for (const char* quote : {"", "'", "\""}) {
    CHECK(conform(fmt::format("tosa_reference_model --test_desc {0}{{desc}}{0} "
                              "--output_dir={0}{{output_dir}}/{0}",
                              quote))
              .exit_code == 0);
  }
  CHECK(conform(
            R"x(tosa_reference_model --test_desc "$(realpath {desc})" --output_dir {output_dir})x")
            .exit_code == 0);
  const Outcome outcome = conform("false {desc}", "--report_dir r --name 'a b'");
  const std::size_t start = outcome.text.find("repeat: ") + 8;
  CHECK(contains(run(outcome.text.substr(start, outcome.text.find('\n', start) - start)).text,
                 "0 passed, 1 failed"));
  CHECK(!has("hit"));
  CHECK(!contains(read("r/report.html"), "<script>&"));
  CHECK(contains(read("r/junit.xml"), "&#34;&#60;script&#62;&#38;?%FF"));
  CHECK(Json::parse(read("r/results.json"))["failed"] == 1);
}

TEST_CASE_FIXTURE(Suite, "conform: names that look alike keep their own results and folders") {
  for (const char* name : {"p/q", "p+q", "caf\xE9", "caf\xE8", "\xEF\xBF\xBF"}) add(name);
  for (int round = 0; round < 2; ++round)
    CHECK(contains(conform(model, "--report_dir r --resume --keep_dir kept").text,
                   "9 passed, 0 failed"));
  CHECK(run("ls kept | wc -l").text == "9\n");
  CHECK(!contains(read("r/junit.xml"), "\xEF\xBF\xBF"));
}

TEST_CASE_FIXTURE(Suite, "conform: an invalid graph must be refused with 2") {
  REQUIRE(run("rm -r suite && tosaref generate suite --name abs_int32_types_supported_broken")
              .exit_code == 0);
  for (const int code : {0, 1, 2}) {
    const std::string device = fmt::format("{} || exit {}", model, code);
    CHECK(conform(device).exit_code == (code == 2 ? 0 : 1));
  }
}

TEST_CASE_FIXTURE(Suite,
                  "conform: a refusal counts only from a device that has run a valid graph") {
  REQUIRE(run("tosaref generate suite/a --name abs_int32_types_supported_broken").exit_code == 0);
  const Outcome broken = conform("ls /no/such/file");
  CHECK_MESSAGE(contains(broken.text, "0 passed, 5 failed"), broken.text);
  CHECK(contains(broken.text, "1 failure of ABS: no valid graph has run"));
  // The suite's own valid tests will do, although they come later.
  CHECK(
      contains(conform(fmt::format("echo >>calls; {}", model), "-j 1").text, "5 passed, 0 failed"));
  CHECK(run("wc -l <calls").text == "5\n");
}

TEST_CASE_FIXTURE(Suite, "conform: a device that does nothing passes no unpredictable test") {
  REQUIRE(
      run("rm -r suite && tosaref generate suite --name abs_int32_no_overflow_broken").exit_code ==
      0);
  for (const std::string device : {"true", model}) {
    const Outcome outcome = conform(device);
    CHECK_MESSAGE(contains(outcome.text, "0 passed, 0 failed, 1 unpredictable"), outcome.text);
    CHECK(outcome.exit_code == (device == model ? 0 : 1));
  }
}

TEST_CASE_FIXTURE(Suite, "conform: a device that runs out of time may tidy up") {
  CHECK(conform("trap 'touch tidied' TERM; sleep 60", "--timeout 1 --name t0").exit_code == 1);
  CHECK(has("tidied"));
  // The shell around this one ends at once.
  write("device.sh", "trap 'sleep 0.5; touch later; exit' TERM\nsleep 60 & wait\n");
  CHECK(conform("sh device.sh >/dev/null 2>&1; true", "--timeout 1 --name t0").exit_code == 1);
  CHECK(has("later"));
}

TEST_CASE_FIXTURE(Suite,
                  "conform: --keep_dir takes no folder of the user's, and --sut needs both paths") {
  write("t0/output/notes.txt", "mine");
  CHECK(conform(model, "--keep_dir .").exit_code == 3);
  CHECK(has("t0/output/notes.txt"));
  for (int round = 0; round < 2; ++round) CHECK(conform(model, "--keep_dir kept").exit_code == 0);
  CHECK(run("tosaref conform suite --sut 'true {desc}'").exit_code == 3);
}

TEST_CASE_FIXTURE(Suite, "conform: another suite, or a part of one, is not taken for the suite") {
  REQUIRE(run("tosaref generate a --operator abs && tosaref generate b --operator abs --seed 2")
              .exit_code == 0);
  CHECK(run("tosaref conform a --report_dir r").exit_code == 0);
  CHECK(contains(read("r/results.json"), "quick suite of seed 1"));
  CHECK(run("tosaref conform b --report_dir r --resume").exit_code == 3);
  CHECK(run("rm -r a/operators/abs/abs_fp32_random && tosaref conform a").exit_code == 3);
}

TEST_CASE_FIXTURE(
    Suite, "conform: names may be left to the graph, but a compliance entry must match one") {
  write("suite/t0/desc.json",
        R"({"tosa_file": "g.tosa", "ifm_file": "x.npy", "ofm_file": "y.npy", "tag": "mine"})");
  CHECK(conform(model).exit_code == 0);
  REQUIRE(run(R"(sed -i 's/{"y":/{"why":/' suite/t1/desc.json)").exit_code == 0);
  CHECK(contains(conform(model).text, "3 passed, 0 failed, 1 invalid"));
}

TEST_CASE_FIXTURE(
    Suite, "conform: a stored result counts, and a broken test is not the device's failure") {
  write("suite/t0/expected/y.npy", list(Fp16, {1, 2, inf}));
  write("suite/t1/expected/y.npy", list(Fp16, {1, 3, inf}));
  write("suite/t2/x.npy", "cut");
  const Outcome outcome = conform(model);
  CHECK(outcome.exit_code == 1);
  CHECK_MESSAGE(contains(outcome.text, "2 passed, 1 failed, 1 invalid"), outcome.text);
}

TEST_CASE_FIXTURE(Suite,
                  "conform: tests in JSON form and in lazy form reach the device as binary files") {
  add("t1",
      R"({"x": {"generator": "FIXED_DATA", "data_type": "FP16", "shape": [3], "fixed_data_info": {"data": [-7]}}})");
  write("suite/t0/g.json", graph_to_json(read_graph(path / "suite/t0/g.tosa")));
  write("suite/t0/x.json", R"({"type": "float16", "data": [-1.5, NaN, -Infinity]})");
  REQUIRE(run("rm suite/t0/g.tosa suite/t0/x.npy suite/t1/x.npy").exit_code == 0);
  CHECK(conform(model, "--keep_dir kept").exit_code == 0);
  CHECK(read("kept/t0/output/y.npy", {Fp16, {3}}) == are({1.5, nan, inf}));
  CHECK(read("kept/t1/output/y.npy", {Fp16, {3}}) == are({7, 7, 7}));
}

TEST_CASE_FIXTURE(Suite, "conform: resumes after an interruption or a kill") {
  for (const char* signal : {"TERM", "KILL"}) {
    // The device signals the runner, which is its parent, on the third test.
    const std::string device = fmt::format(
        "echo {{desc}} >>calls; if [ $(wc -l <calls) = 3 ]; then kill -{} $PPID; sleep 1; else {}; "
        "fi",
        signal, model);
    REQUIRE(run("rm -rf calls r").exit_code == 0);
    const std::string command = fmt::format(
        "TMPDIR=. tosaref conform suite -j 1 --report_dir r --resume --sut {}", shell_word(device));
    CHECK(run(command).exit_code != 0);
    CHECK(contains(run("tosaref merge r --report_dir part").text,
                   "2 passed, 0 failed; the run is incomplete"));
    REQUIRE(run("printf '{\"name\": \"cut sh' >>r/journal.jsonl").exit_code == 0);
    CHECK(contains(run(command).text, "4 passed, 0 failed\n"));
    CHECK(run("wc -l <calls").text == "5\n");
  }
  CHECK(conform(model, "--report_dir r --resume").exit_code == 3);
}

TEST_CASE_FIXTURE(Suite, "conform: shards merge, and a missing or repeated one shows") {
  for (const int shard : {1, 2, 3})
    CHECK(conform(model, fmt::format("--shard {0}/3 --report_dir s{0}", shard)).exit_code == 0);
  CHECK(run("tosaref merge s1 s2 s3 --report_dir all").exit_code == 0);
  CHECK(Json::parse(read("all/results.json"))["passed"] == 4);
  const Outcome partial = run("tosaref merge s1 s3 --report_dir all");
  CHECK(partial.exit_code == 1);
  CHECK(contains(partial.text, "shards: 2"));
  CHECK(run("tosaref merge s1 s1 s2 s3 --report_dir all").exit_code == 3);
}

TEST_CASE_FIXTURE(Suite, "conform: no test is no success") {
  CHECK(run("mkdir empty && tosaref conform empty").exit_code == 3);
  CHECK(run("tosaref generate custom --operator custom && tosaref conform custom").exit_code == 1);
  CHECK(
      run("for i in 1 2; do tosaref conform suite --name typo --shard $i/2 --report_dir s$i; done; "
          "tosaref merge s1 s2 --report_dir all")
          .exit_code == 1);
  CHECK(run("tosaref conform suite --operator ADD").exit_code == 3);
  CHECK(run("tosaref conform suite --profile PRO-INT").exit_code == 3);
  CHECK(run("tosaref conform suite --profile PRO-FP --operator abs --name 't[12]'").text ==
        "2 passed, 0 failed\n");
}

TEST_CASE_FIXTURE(Suite, "conform: a test that names the MX extensions as Arm once did is run") {
  REQUIRE(
      run(R"(sed -i 's/^{/{"test_requirements": {"extensions_required": ["tosa-ext-mxfp"]},/' suite/t0/desc.json)")
          .exit_code == 0);
  CHECK(contains(run("tosaref conform suite").text, "4 passed, 0 failed\n"));
}

TEST_CASE_FIXTURE(
    Suite, "conform: a variable's file is judged in either folder, and the suite's own is safe") {
  RegionBuilder main;
  const TensorType type{Int32, {1}};
  const ValueId count = main.variable("count", type, scalar(Int32, 5).data);
  const ValueId one = main.constant(scalar(Int32, 1));
  main.connect(Op::ADD, {count, one}, {count});
  main.output(main.add(Op::IDENTITY, {one}, type), "y");
  REQUIRE(run("rm -r suite").exit_code == 0);
  write_graph(path / "suite/t/g.tosa", graph_of(main));
  // What a device leaves that starts from the graph's value.
  write("state/count.npy", scalar(Int32, 6));
  write(
      "suite/t/desc.json",
      R"({"tosa_file": "g.tosa", "ofm_file": "y.npy", "variable_name": "count", "variable_file": "../../state/count.npy"})");

  const auto then = [&](const std::string& step) {
    return conform(fmt::format("{} && cd {{output_dir}} && {}", model, step)).exit_code;
  };
  CHECK(then("true") == 0);
  CHECK(then(R"x(mv count.npy "$(dirname {desc})")x") == 0);
  CHECK(then("cp y.npy count.npy") == 1);
  CHECK(then("rm count.npy") == 1);
  CHECK(conform(std::string(model) + " --initialize_variable_tensor_from_numpy").exit_code == 0);
  CHECK(read("state/count.npy", type) == are({6}));
}

TEST_CASE_FIXTURE(Suite, "conform: the copies in a --keep_dir inside the suite are no tests") {
  add("t1",
      R"({"x": {"generator": "FIXED_DATA", "data_type": "FP16", "shape": [3], "fixed_data_info": {"data": [1]}}})");
  REQUIRE(run("rm suite/t1/x.npy").exit_code == 0);
  for (int round = 0; round < 2; ++round)
    CHECK(contains(conform(model, "--keep_dir suite/kept").text, "\n4 passed, 0 failed"));
  CHECK(has("suite/kept/t1/test/desc.json"));
}

TEST_CASE_FIXTURE(Folder, "conform: factors that it makes keep every partial product normal") {
  const TensorType type{Fp16, {4000, 9}};
  RegionBuilder main;
  main.output(main.add(Op::REDUCE_PRODUCT, {main.input(type, "x")}, {Fp16, {4000, 1}}, {.axis = 1}),
              "y");
  write_graph(path / "t/g.tosa", graph_of(main));
  write(
      "t/desc.json",
      R"({"tosa_file": "g.tosa", "ifm_file": "x.npy", "ofm_file": "y.npy", "meta": {"data_gen": {"tensors":
    {"x": {"generator": "PSEUDO_RANDOM", "data_type": "FP16", "shape": [4000, 9], "pseudo_random_info": {"range": ["-3.4", "3.4"]}}}}}})");
  CHECK(run(fmt::format("tosaref conform t --keep_dir kept --sut '{}'", model)).exit_code == 0);
  const Numbers factors = read("kept/t/test/input-0.npy", type).numbers;
  double lowest = 1;
  for (Index line : range(4000)) {
    double product = 1;
    for (const double factor : std::span(factors).subspan(9 * line, 9))
      product *= factor == 0 ? 1 : std::min(std::fabs(factor), 1.0);
    lowest = std::min(lowest, product);
  }
  CHECK((lowest >= 0x1p-14 && lowest < 0x1p-12));
}

TEST_CASE_FIXTURE(Suite, "conform: types that no row has may be refused as unsupported") {
  REQUIRE(run("tosaref generate suite/a --name "
              "abs_int32_types_supported_broken,abs_int32_output_shape_broken")
              .exit_code == 0);
  const std::string device =
      fmt::format("case {{desc}} in *broken*) exit 77;; *) {};; esac", model);
  CHECK(contains(conform(device).text, "5 passed, 0 failed, 1 unsupported"));
  CHECK(contains(conform("exit 77").text, "0 passed, 0 failed, 6 unsupported"));
}

TEST_CASE_FIXTURE(Folder, "conform: a stored result does not fix how the variables start") {
  RegionBuilder main;
  const TensorType type{Int32, {1}};
  main.output(main.add(Op::ABS, {main.variable("count", type, scalar(Int32, 5).data)}, type), "y");
  write_graph(path / "t/g.tosa", graph_of(main));
  write("t/count.npy", scalar(Int32, 9));
  write(
      "t/desc.json",
      R"({"tosa_file": "g.tosa", "ofm_file": "y.npy", "variable_name": "count", "variable_file": "count.npy"})");
  const std::string from_file =
      fmt::format("tosaref conform t --sut '{} --initialize_variable_tensor_from_numpy'", model);
  write("t/expected/y.npy", scalar(Int32, 5));
  CHECK(run(from_file).exit_code == 0);
  write("t/expected/y.npy", scalar(Int32, 7));
  CHECK(run(from_file).exit_code == 1);
}

}  // namespace
}  // namespace tosaref::testing
