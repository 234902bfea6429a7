#include <nlohmann/json.hpp>

#include "harness/device_command.h"
#include "schema/graph/file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;
using Json = nlohmann::json;

constexpr const char* model = "tosa_reference_model --test_desc {desc} --output_dir {output_dir}";

/// Four tests of ABS, in suite/t0 to suite/t3.
struct Suite : Folder {
  Suite() {
    for (const char* name : {"t0", "t1", "t2", "t3"}) add(name);
  }

  void add(const Path& name, const std::string& data_gen = "{}") const {
    RegionBuilder main;
    main.output(main.add(Op::ABS, {main.input({Fp16, {3}}, "x")}, {Fp16, {3}}), "y");
    const Path folder = "suite" / name;
    write_graph(path / folder / "g.tosa", graph_of(main));
    write(folder / "x.npy", list(Fp16, {-1, 2, -inf}));
    write(
        folder / "desc.json",
        R"({"tosa_file": "g.tosa", "ifm_name": ["x"], "ifm_file": ["x.npy"], "ofm_name": ["y"], "ofm_file": ["y.npy"],
              "meta": {"compliance": {"tensors": {"y": {"mode": "EXACT", "data_type": "FP16"}}},
                       "data_gen": {"tensors": )" +
            data_gen + "}}}");
  }

  [[nodiscard]] Outcome conform(const std::string& device, const std::string& flags = "") const {
    return run(fmt::format("tosaref conform suite --sut {} {}",
                           shell_word(device + " # {desc} {output_dir}"), flags));
  }
};

TEST_CASE_FIXTURE(Suite, "conform: a device that misbehaves fails that test and no other") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"kill -SEGV $$", "crashed with signal 11"},
      {"sleep 60", "did not finish within 1 s"},
      {"yes", "did not finish within 1 s"},
      {"echo oops; exit 7", "| oops"},
      {"true", "no usable output"},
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
  CHECK(conform("exit 2").exit_code == 0);
  CHECK(conform("exit 1").exit_code == 1);
  CHECK(conform("exit 0").exit_code == 1);
}

TEST_CASE_FIXTURE(Suite, "conform: a device that runs out of time may tidy up") {
  CHECK(conform("trap 'touch tidied' TERM; sleep 60", "--timeout 1 --name t0").exit_code == 1);
  CHECK(has("tidied"));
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

}  // namespace
}  // namespace tosaref::testing
