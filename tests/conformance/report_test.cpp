// What a run's reports say, and that none of it is lost.
#include <map>

#include "tests/conformance/small_suite.h"

namespace tosaref::testing {
namespace {

using enum DType;
using Json = nlohmann::json;

/// Runs `command` on the tests that match the pattern, and the model on all others.
std::string except_on(const std::string& pattern, const std::string& command) {
  return fmt::format("case {{desc}} in {}) {};; *) {};; esac", pattern, command, model);
}

TEST_CASE_FIXTURE(Suite,
                  "reports: exit 77 is a verdict of its own, unless a flag makes it a failure") {
  const std::string device = except_on("*/t1/*", "exit 77");
  const Outcome outcome = conform(device, "--report_dir r");
  CHECK(outcome.exit_code == 0);
  CHECK(contains(outcome.text, "3 passed, 0 failed, 1 unsupported"));
  CHECK(Json::parse(read("r/results.json"))["tests"][1]["status"] == "unsupported");
  CHECK(contains(read("r/junit.xml"), R"(<skipped message="unsupported: )"));
  CHECK(contains(read("r/report.html"), R"("status":"unsupported")"));
  CHECK(contains(conform(device, "--fail_unsupported --report_dir r --resume").text,
                 "3 passed, 1 failed"));
  CHECK(conform("exit 77").exit_code == 1);
}

TEST_CASE_FIXTURE(Suite,
                  "reports: a known failure leaves the run green, and shows once it passes") {
  write("known.json", R"({"tests": {"t1": "no infinity yet", /* both */ "t[23]": "flaky"}})");
  const auto with = [&](const std::string& device) {
    return conform(device, "--known_failures known.json --report_dir r");
  };
  const Outcome expected = with(except_on("*/t[12]/*", "false"));
  CHECK(expected.exit_code == 0);
  CHECK_MESSAGE((contains(expected.text, "2 passed, 0 failed, 2 known failures") &&
                 !contains(expected.text, "now pass")),
                expected.text);
  CHECK(contains(read("r/junit.xml"), "known_failure: no infinity yet"));

  const Outcome mended = with(except_on("*/t2/*", "false"));
  CHECK(mended.exit_code == 0);
  CHECK(contains(mended.text, "Known failures that now pass: 1\n  t1\n"));
  CHECK(with(except_on("*/t0/*", "false")).exit_code == 1);
  // The tests for which the pattern is there may be those that a filter has left out.
  CHECK(contains(conform(model, "--known_failures known.json --name t1,t3").text,
                 "Known failures that now pass: 1\n  t1\n"));
  write("known.json", R"({"tests": {"t1": ""}})");
  CHECK(contains(with(model).text, "no reason for 't1'"));
}

TEST_CASE_FIXTURE(
    Suite, "reports: a comparison names the new failures and passes, and failures are grouped") {
  CHECK(conform(except_on("*/t[01]/*", "false"), "--report_dir r").exit_code == 1);
  CHECK(conform(except_on("*/t[12]/*", "kill -SEGV $$"), "--report_dir r --compare_with r")
            .exit_code == 1);
  const Json results = Json::parse(read("r/results.json"));
  CHECK(results["changes"] == Json::parse(R"({"new_failures": ["t2"], "new_passes": ["t0"]})"));
  CHECK(results["groups"] ==
        Json::parse(R"([{"operator": "ABS", "cause": "crash", "count": 2, "first": "t1"}])"));
}

TEST_CASE_FIXTURE(Folder, "reports: a claim is complete only if every type row has passed") {
  REQUIRE(run("tosaref generate suite --tosa_version 1.0 --name "
              "'fft2d_*_tiny_mode0,abs_*_random,cast_fp8e5m2_fp32_random'")
              .exit_code == 0);
  const auto claims = [&](const std::string& device, const std::string& tests = "suite") {
    std::ignore = run(fmt::format("tosaref conform {} --report_dir r --sut {}", tests,
                                  shell_word(device + " # {output_dir}")));
    std::map<std::string, std::string> states;
    const Json results = Json::parse(read("r/results.json"));
    for (const Json& claim : results["claims"]) states[claim["name"]] = claim["state"];
    return states;
  };
  REQUIRE(
      run("mv suite/operators/fft2d away && ln -s ../../away suite/operators/fft2d").exit_code ==
      0);
  CHECK(claims(model)["EXT-FFT"] == "partial");

  // From here on, these few tests pass for a whole suite.
  Json manifest = Json::parse(read("suite/suite.json"));
  manifest.erase("filtered");
  write("suite/suite.json", manifest.dump());
  CHECK(claims(model, "suite/operators/*fft2d")["EXT-FFT"] == "partial");
  REQUIRE(run("ln -s suite a && ln -s suite b && ln -s suite c").exit_code == 0);
  CHECK(claims(model, "[abc]/operators/*fft2d suite/operators/*fft2d")["EXT-FFT"] == "partial");
  CHECK(claims(model, "suite/operators/*")["EXT-FFT"] == "complete");
  CHECK(claims(except_on("*/abs_bf16*", "false")) ==
        std::map<std::string, std::string>{{"PRO-INT", "partial"},
                                           {"PRO-FP", "partial"},
                                           {"EXT-BF16", "failing"},
                                           {"EXT-FP8E5M2", "partial"},
                                           {"EXT-FFT", "complete"}});
  CHECK(claims(except_on("*/rfft2d*", "exit 77"))["EXT-FFT"] == "partial");
  CHECK(claims(except_on("*fft2d*", "exit 77"))["EXT-FFT"] == "unsupported");
  CHECK(claims(model, "suite --name fft")["EXT-FFT"] == "partial");
}

TEST_CASE_FIXTURE(
    Suite, "reports: earlier ones move to a numbered folder, and a mistyped filter moves nothing") {
  CHECK(conform(model, "--report_dir r").exit_code == 0);
  const std::string first = read("r/results.json");
  for (const char* filter : {"--name typo", "--operator ADD"}) {
    CHECK(conform(model, std::string("--report_dir r ") + filter).exit_code == 3);
    CHECK(read("r/results.json") == first);
  }
  CHECK(conform(model, "--report_dir r --name t0").exit_code == 0);
  CHECK(conform(model, "--report_dir r --name t0").exit_code == 0);
  CHECK(read("r/earlier-1/results.json") == first);
  CHECK(has("r/earlier-2/journal.jsonl"));
  CHECK(contains(conform(model, "--report_dir r/earlier-1 --resume").text,
                 "Kept from the earlier run: 4 passed"));
}

TEST_CASE_FIXTURE(Suite, "reports: a second run cannot use the folder of one that is running") {
  CHECK(conform(except_on("*/t0/*",
                          fmt::format("tosaref conform suite --report_dir r 2>second; {}", model)),
                "--report_dir r")
            .exit_code == 0);
  CHECK(contains(read("second"), "conform.in_use"));
}

TEST_CASE_FIXTURE(Suite, "resume: a test whose data has changed runs again") {
  const std::string device = fmt::format("echo {{desc}} >>calls; {}", model);
  CHECK(conform(device, "--report_dir r").exit_code == 0);
  write("suite/t2/x.npy", list(Fp16, {1, 2, 3}));
  CHECK(contains(conform(device, "--report_dir r --resume").text, "\n4 passed, 0 failed"));
  CHECK(run("tail -n +5 calls | grep -c t2/ && wc -l <calls").text == "1\n5\n");
}

TEST_CASE_FIXTURE(Suite, "resume: tosaref's own timeout is nobody's fault, and does not stick") {
  const auto loop_while = [&](bool is_endless) {
    write("suite/loop/x.npy", scalar(Bool, is_endless ? 1 : 0));
  };
  const auto passing_on = [](const char* name) {
    RegionBuilder region(name);
    region.output(region.input({Bool, {1}}));
    return region.region;
  };
  RegionBuilder main;
  main.output(main.add(Op::WHILE_LOOP, {main.input({Bool, {1}})}, {Bool, {1}},
                       {.cond_graph = "c", .body_graph = "b"}));
  write_graph(path / "suite/loop/g.tosa",
              {.regions = {main.region, passing_on("c"), passing_on("b")}});
  write("suite/loop/desc.json",
        R"({"tosa_file": "g.tosa", "ifm_file": "x.npy", "ofm_file": "y.npy"})");
  loop_while(true);
  for (int round = 0; round < 2; ++round) {
    const Outcome outcome = conform(model, "--timeout 1 --report_dir r --resume");
    CHECK(outcome.exit_code == 3);
    CHECK_MESSAGE((contains(outcome.text, "NOT JUDGED loop") &&
                   contains(outcome.text, "4 passed, 0 failed, 1 not judged")),
                  outcome.text);
  }
  loop_while(false);
  CHECK(conform(model, "--report_dir r --resume").exit_code == 0);
}

TEST_CASE_FIXTURE(
    Folder, "suite: killed at random moments and resumed, a run ends as an unbroken one does") {
  const Outcome outcome = run("'" TOSAREF_SOURCE_DIR "/scripts/kill_and_resume.py' --kills 20");
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
}

TEST_CASE_FIXTURE(Suite, "reports: known failures do not hide a device that is not there") {
  write("known.json", R"({"tests": {"*": "not written yet"}})");
  const Outcome absent = conform("./mistyped", "--known_failures known.json");
  CHECK(absent.exit_code == 1);
  CHECK(contains(absent.text, "not found"));
  CHECK(conform(except_on("*/suite/*", "false"), "--known_failures known.json").exit_code == 0);
}

TEST_CASE_FIXTURE(Suite,
                  "reports: a word of a filter or a known failure that matches nothing is named") {
  CHECK(contains(conform(model, "--name t0,typo").text, "--name 'typo' matches no test"));
  CHECK(contains(conform(model, "--operator ABS,SUB").text, "--operator SUB matches no test"));
  write("known.json", R"({"tests": {"typo": "slow"}})");
  CHECK(contains(conform(model, "--known_failures known.json").text, "known failures 'typo'"));
  CHECK(contains(conform(model, "--resume --report_dir typo").text, "no run to resume"));
}

TEST_CASE_FIXTURE(Suite, "reports: the run of a subfolder is compared with that of the whole") {
  add("part/t4");
  add("part/t5");
  CHECK(conform(except_on("*/t4/*", "false"), "--report_dir r").exit_code == 1);
  CHECK(contains(run("tosaref conform suite/part --compare_with r").text, "New passes: 1\n  t4\n"));
}

}  // namespace
}  // namespace tosaref::testing
