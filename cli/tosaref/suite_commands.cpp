// tosaref generate, conform and merge.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "cli/model_flags.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/common_flags.h"
#include "cli/tosaref/device_flags.h"
#include "cli/tosaref/progress.h"
#include "conformance/report/findings.h"
#include "conformance/report/report_folder.h"
#include "conformance/runner/runner.h"
#include "conformance/suite.h"
#include "core/text.h"
#include "ops/operator.h"
#include "platform/this_process.h"

namespace tosaref::cli {
namespace {

constexpr const char* generate_introduction = R"(Usage: tosaref generate DIR

Writes a conformance suite in Arm's descriptor format into a new folder. One seed gives the same
bytes on every host.

  tosaref generate suite
  tosaref generate suite --size full --profile PRO-INT --extension EXT-INT16 --expected
)";

constexpr const char* conform_introduction = R"(Usage: tosaref conform DIR...

Runs every desc.json in or below the folders, and judges the results.

Test this model:
  tosaref conform suite
Test a device, which reads a descriptor, writes its ofm_file, and exits 0; or 2 for an invalid
graph; or 77 for one that it does not support:
  tosaref conform suite --sut './device {desc} {output_dir}' --report_dir report
Test a real implementation:
  tosaref conform suite --target iree --report_dir report

Exit codes: 0 all passed, 1 some did not, 3 not run, interrupted, or not all judged.
)";

constexpr const char* merge_introduction = R"(Usage: tosaref merge DIR... --report_dir DIR

Joins the reports of the shards of one run.

Exit codes: 0 all passed, 1 some did not or a shard is missing, 3 not run, or not all judged.
)";

constexpr Index most = std::numeric_limits<Index>::max();
constexpr Index most_failures_shown = 20;

FlagGroup filter_flags() {
  return {"Filter",
          {{"profile", "LIST",
            "Only tests for PRO-INT, PRO-FP or both, with no extension but those of --extension"},
           {"extension", "LIST",
            "Only tests that need no other extensions, such as EXT-INT16,EXT-DYNAMIC; or none"},
           {"tosa_version", "VERSION",
            "1.0 leaves out the draft's tests. 1.1 also gives the others the draft's tolerances"},
           {"operator", "LIST", "Only tests of these operators, such as CONV2D,RESCALE"},
           {"name", "LIST", "Only tests whose names contain one of these; * and ? are wildcards"}}};
}

Selection selection_from(const Flags& flags) {
  return {offered_from(flags), operators_from(flags, "operator"), flags.list("name")};
}

Shard shard_from(const Flags& flags) {
  const std::string text = flags.text("shard", "1/1");
  const char* end = text.data() + text.size();
  Shard shard{0, 0};
  const char* slash = std::from_chars(text.data(), end, shard.number).ptr;
  if (*slash != '/' || std::from_chars(slash + 1, end, shard.count).ptr != end ||
      shard.number < 1 || shard.number > shard.count) {
    flags.refuse("shard", "I/N with I from 1 to N, such as 3/16");
  }
  return shard;
}

RunOptions run_options_from(const Flags& flags) {
  RunOptions options{.device = device_from(flags),
                     .bit_exact = flags.is_on("bit_exact"),
                     .timeout_seconds = patience_from(flags).seconds,
                     .selection = selection_from(flags),
                     .model = options_from(flags),
                     .keep_dir = flags.text("keep_dir"),
                     .repeat_command = "tosaref conform"};
  options.datapath = std::exchange(options.model.datapath, nullptr);
  if (options.datapath && options.bit_exact == options.device.is_none())
    fail(flags_valid, "--datapath {}. It takes both a device and --bit_exact, or neither",
         options.bit_exact ? "and --bit_exact without a device"
                           : "and a device without --bit_exact");
  options.model.offered = all_features;
  options.model.threads = 1;
  options.repeat_command +=
      repeated_flags(flags, {"tosa_version", "tosa_level", "custom_op_lib_path", "engine",
                             "instruction_set", "datapath"});
  if (options.device.is_target())
    options.failures_dir = flags.has("report_dir")
                               ? Path(flags.text("report_dir")) / failures_folder
                               : vacant_folder(std::string(failures_folder));
  for (const char* name : {"bit_exact", "fail_unsupported"}) {
    if (flags.is_on(name)) options.repeat_command += fmt::format(" --{}", name);
  }
  return options;
}

std::string describe(const TestResult& result, bool in_full) {
  std::string status = upper_case(TestResult::status_names[result.status]);
  std::ranges::replace(status, '_', ' ');
  const std::string title = fmt::format("{} {}\n", status, printable(result.name));
  return in_full ? fmt::format("{}{}  repeat: {}\n\n", title, indented(result.message, "  "),
                               result.command)
                 : title;
}

FlagGroup expectation_flags() {
  return {"Expectation",
          {{"known_failures", "FILE",
            "JSON with a reason for each test that may fail; or iree, mlir, vulkan or arm"},
           {"fail_unsupported", "", "A test that the device does not support is a failure"},
           {"compare_with", "DIR", "List the new failures and passes since this earlier report"}}};
}

Expectations expectations_from(const Flags& flags) {
  Expectations expectations{.fails_unsupported = flags.is_on("fail_unsupported")};
  if (flags.has("known_failures"))
    expectations.known_failures = read_known_failures(known_failures_from(flags));
  if (flags.has("compare_with")) expectations.earlier = read_report(flags.text("compare_with"));
  return expectations;
}

void print_set_aside(const Path& folder) {
  fmt::print("The earlier reports are now in {}\n", printable(folder.string()));
}

void print_findings(const Results& results, bool with_claims, const Path& report_dir) {
  fmt::print("{}", findings_text(results, with_claims));
  if (!report_dir.empty())
    fmt::print("The report is {}\n", printable((report_dir / page_file).string()));
}

bool is_only_unjudged(const Results& results) {
  return results.count(TestResult::not_judged) > 0 &&
         results.count(TestResult::failed) + results.count(TestResult::invalid) == 0;
}

}  // namespace

int generate_command(const Words& words) {
  const FlagGroup own{"Suite",
                      {{"output_dir", "DIR", "The same as DIR", false, /*gives_operands=*/true},
                       {"size", "NAME", "quick (the default) or full"},
                       seed_flag("other shapes and data"),
                       {"expected", "", "Also store this model's outputs"},
                       jobs_flag("Tests")}};
  const Flags flags(generate_introduction, {own, filter_flags()}, words);
  if (flags.answer_help()) return 0;

  const Path folder = flags.operands(1, 1, "one folder").front();
  stop_if_interrupted();
  SuiteSummary summary;
  {
    Progress progress;
    summary = write_suite(folder,
                          {.size = static_cast<SuiteSize>(flags.choice("size", {"quick", "full"})),
                           .seed = seed_from(flags),
                           .selection = selection_from(flags),
                           .with_expected = flags.is_on("expected"),
                           .has_draft_tolerances = options_from(flags).has_draft_tolerances,
                           .jobs = jobs_from(flags),
                           .on_progress = [&](Index total) {
                             stop_if_interrupted();
                             progress.advance(total);
                           }});
  }
  Index rows = summary.removed_rows;
  for (const Op op : all_operators()) {
    rows += std::ranges::count_if(find_operator(op)->rows, [&](const TypeRow& row) {
      return is_in_version(row, selection_from(flags).offered);
    });
  }
  fmt::print("{} in {}, covering {} of {} type rows and breaking {}\n",
             counted(summary.tests, "test"), printable(folder.string()), summary.rows, rows,
             counted(summary.rules, "rule"));
  return 0;
}

int conform_command(const Words& words) {
  const FlagGroup device = tested_flags(
      {{"bit_exact", "", "Ask for the very bits of the stored result, or else of this model"},
       jobs_flag("Tests")});
  const FlagGroup files{
      "Report",
      {{"report_dir", "DIR", "Write report.html, junit.xml and results.json there"},
       {"resume", "", "Run only the tests that --report_dir has no result for yet"},
       {"shard", "I/N", "Run only part I of N, for tosaref merge to join"},
       {"keep_dir", "DIR", "Keep what the device was given and what it wrote"}}};
  const FlagGroup model{
      "Model",
      {{"tosa_level", "LEVEL", "EIGHTK (the default) or NONE"},
       {"custom_op_lib_path", "FILE",
        "A plug-in for CUSTOM operators; without it their tests are skipped"},
       {"engine", "NAME", "fast (the default), reference or check"},
       {"instruction_set", "NAME", "portable, avx2, avxvnni, avx512bw, avx512 or dotprod"}}};
  const Flags flags(conform_introduction,
                    {device, filter_flags(), files, expectation_flags(), datapath_flags(), model},
                    words);
  if (flags.answer_help()) return 0;

  const Words paths = flags.operands(1, most, "folders of tests");
  const RunOptions options = run_options_from(flags);
  SuiteRun run{shard_from(flags),     jobs_from(flags),         flags.text("report_dir"),
               flags.is_on("resume"), expectations_from(flags), print_set_aside};
  if (run.resumes && run.report_dir.empty())
    fail(flags_valid, "--resume without the --report_dir of the earlier run");
  const std::vector<FoundTest> tests = find_tests({paths.begin(), paths.end()});

  Results results;
  {
    Progress progress;
    Index failures = 0;
    run.on_resume = [&](const Results& earlier) {
      progress.print(fmt::format("Kept from the earlier run: {}\n", earlier.summary()));
    };
    run.on_progress = [&](const TestResult* result, Index total) {
      if (result != nullptr && result->is_bad())
        progress.print(describe(*result, ++failures <= most_failures_shown));
      progress.advance(total, failures);
    };
    results = run_suite(tests, options, run, platform::interruption());
  }
  const bool with_claims = !options.device.is_none() && !results.is_filtered && tests.size() > 1;
  print_findings(results, with_claims, run.report_dir);
  if (results.is_complete && !is_only_unjudged(results)) return results.all_passed() ? 0 : 1;
  // All else that ends a run early is a device that cannot be started.
  if (!results.is_complete && !platform::interruption()) return 1;
  if (!run.report_dir.empty()) fmt::print("To go on, run the same command with --resume\n");
  return static_cast<int>(Verdict::not_run);
}

int merge_command(const Words& words) {
  const Flags flags(
      merge_introduction,
      {{"Report", {{"report_dir", "DIR", "Where the joined reports go"}}}, expectation_flags()},
      words);
  if (flags.answer_help()) return 0;

  const Path report_dir = flags.required("report_dir");
  std::vector<Results> shards;
  std::set<Index> finished;
  for (const Path path : flags.operands(1, most, "the --report_dir of each shard")) {
    const Path file = std::filesystem::is_directory(path) ? path / results_file : path;
    if (is_same_file(file, report_dir / results_file))
      flags.refuse("report_dir", "a folder other than those of the shards");
    const Results& shard = shards.emplace_back(read_report(path));
    if (shard.is_complete) finished.insert(shard.shard.number);
  }
  Results whole = merge(shards);
  expectations_from(flags).apply_to(whole);
  const ReportFolder reports(report_dir);
  if (const Path earlier = reports.set_aside(); !earlier.empty()) print_set_aside(earlier);
  reports.write(whole);

  std::vector<Index> missing;
  for (Index number = 1; number <= shards.front().shard.count && std::ssize(missing) < 100;
       ++number) {
    if (!finished.contains(number)) missing.push_back(number);
  }
  if (!missing.empty()) fmt::print("Missing or unfinished shards: {}\n", fmt::join(missing, ", "));
  print_findings(whole, /*with_claims=*/true, report_dir);
  if (whole.is_complete && is_only_unjudged(whole)) return static_cast<int>(Verdict::not_run);
  return whole.all_passed() ? 0 : 1;
}

}  // namespace tosaref::cli
